"""A workspace: its folders, its manifest, and a consistent view of its tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable

from litatlas.errors import InputError
from litatlas.locations import absolute
from litatlas.workspace.delta import overwrite
from litatlas.workspace.manifest import Checkpoint, Manifest, Release
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.snapshot import Snapshot
from litatlas.workspace.storage import Folder


class Workspace:
    def __init__(self, location: str) -> None:
        self.root = Folder(absolute(str(location)))
        if re.search(r"[][|]", self.root.uri):
            raise InputError(f"{self.root.uri}: the Delta library cannot open a path with [, ] or | in it.")
        self.manifest = Manifest.load(self.root / "manifest")

    def folder_of(self, table_name: str) -> Folder:
        return self.root / "tables" / table_name

    def latest_version(self, table: Table) -> int:
        return DeltaTable(self.folder_of(table.name).native_uri).version()

    def overwrite(self, table: Table, rows: pa.Table) -> None:
        """For what the driver holds: vocabularies, models and summaries. Tasks write the rest."""
        overwrite(self.folder_of(table.name), table.stored(rows))

    def restore(self, table: Table, version: int) -> None:
        """Undo what a run that died wrote beyond the table's checkpoint."""
        delta = DeltaTable(self.folder_of(table.name).native_uri)
        if set(delta.file_uris()) != set(DeltaTable(delta.table_uri, version).file_uris()):
            delta.restore(version)

    def release(self, run: int | None = None) -> Release:
        """The latest release, or an earlier one that is still kept."""
        releases = self.manifest.releases
        if not releases:
            raise InputError(
                f"{self.root.uri} has no published results. Start with `litatlas run INPUT --workspace DIR`."
            )
        for release in reversed(releases):
            if run in (None, release.run):
                return release
        raise InputError(
            f"There is no run {run}. Kept runs: {', '.join(str(kept.run) for kept in releases)}."
        )

    def published(self, run: int | None = None) -> View:
        return View(self, self.release(run).checkpoints)


@dataclass(frozen=True)
class View:
    """Tables at the versions that some checkpoints name: a release's, or those that a step reads."""

    workspace: Workspace
    checkpoints: Mapping[str, Checkpoint]

    def has(self, table: Table) -> bool:
        return any(table.name in done.tables for done in self.checkpoints.values())

    def parts(self, table: Table) -> list[str]:
        """The methods or fields that have a table of this kind, in the order in which they were asked for."""
        prefix = f"{table.name}/"
        names = (name for done in self.checkpoints.values() for name in done.tables)
        return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]

    def writer_of(self, table: Table) -> Checkpoint:
        return {name: done for done in self.checkpoints.values() for name in done.tables}[table.name]

    def summary(self, table: Table) -> dict[str, Any]:
        """The summary of the step that wrote the table."""
        return self.writer_of(table).summary

    def version(self, table: Table) -> int:
        return self.writer_of(table).tables[table.name]

    def table(self, table: Table) -> Snapshot:
        return Snapshot.load(table, self.workspace.folder_of(table.name), self.version(table))
