"""What a running step has at hand: its input tables, Spark, scratch space and ways to write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession

from litatlas.keys import shard_of
from litatlas.settings.tree import Settings
from litatlas.spark.inputs import spark_uri
from litatlas.spark.tasks import Output, Removed, run_tasks
from litatlas.spark.writing import TableWriter
from litatlas.workspace.changes import Changes
from litatlas.workspace.manifest import Checkpoint
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.snapshot import Snapshot
from litatlas.workspace.storage import Folder
from litatlas.workspace.store import View

_ONE_SHARD_DOCUMENTS = 5000


def shard_count(documents: int, shard_size: int) -> int:
    """Follows the data and never the cores. Even, so that two cores finish together."""
    if documents <= min(_ONE_SHARD_DOCUMENTS, shard_size):
        return 1
    return 2 * -(-documents // (2 * shard_size))


@dataclass
class Context:
    """Lives on the driver. A task gets snapshots, folders and values, never the context."""

    settings: Settings
    inputs: View  # only the tables that the step declares
    done: View  # every step that is up to date so far: for their notes and seconds, not for their tables
    scratch: Folder  # outlives a killed run, for a step with the same fingerprint to resume from
    previous: Checkpoint | None  # this step's last checkpoint, now out of date
    start_spark: Callable[[], SparkSession]
    changes_since: Callable[[int], Changes]  # given a version of `documents`
    notes: list[str] = field(default_factory=list)  # shown to the user, and kept with the results
    # A digest of what was written, if the step has one: while it is unchanged, later steps are not redone.
    identity: str | None = None

    @property
    def spark(self) -> SparkSession:
        return self.start_spark()

    @property
    def run(self) -> int:
        return self.inputs.workspace.manifest.next_run

    @property
    def earlier(self) -> View:
        """The step's own tables as it last wrote them."""
        return View(self.inputs.workspace, {self.previous.step: self.previous} if self.previous else {})

    @property
    def changes(self) -> Changes:
        """In an update: what has happened to the documents since the step last ran."""
        assert self.previous is not None
        assert self.previous.documents is not None
        return self.changes_since(self.previous.documents)

    def shards_for(self, documents: int) -> int:
        return shard_count(documents, self.settings.shard_size)

    def map[Item, Result](self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """One task per item; the results in the items' order."""
        return run_tasks(self.spark, task, items)

    def uri(self, table: Table) -> str:
        return spark_uri(self.inputs.workspace.folder_of(table.name).uri)

    def write(self, table: Table, rows: pa.Table) -> None:
        """Write what the driver holds: a vocabulary, a model, a summary."""
        self.inputs.workspace.overwrite(table, rows)

    def writer(self, table: Table, patch: int = 0) -> TableWriter:
        """For the tasks of any job to write with, such as the receivers of an exchange."""
        return TableWriter(table, self.inputs.workspace.folder_of(table.name), patch)

    def write_from_tasks(
        self, table: Table, task: Callable[[int], Output], count: int, patch: int = 0
    ) -> list[Any]:
        """Run `task(0..count-1)` and write the rows that they yield. Returns their tallies, in order."""
        writer = self.writer(table, patch)
        return writer.commit(self.map(lambda number: writer.write(task(number)), range(count)))

    def patch_from_tasks(self, table: Table, task: Callable[[int], Output], count: int) -> list[Any]:
        """In an update: append the rows that tasks yield, and tombstones for the documents that are gone."""
        removed = self.changes.removed

        def with_tombstones(number: int) -> Output:
            yield from task(number)
            yield Removed(removed.filter(shard_of(removed["slot"].to_numpy(), count) == number))

        return self.write_from_tasks(table, with_tombstones, count, self.earlier.table(table).patches + 1)

    def patch_changed(
        self,
        table: Table,
        source: Snapshot,
        apply: Callable[[pa.Table], pa.Table],
        columns: Sequence[str] | None = None,
    ) -> None:
        """In an update: give each new or revised document the row that `apply` makes of its row in `source`."""
        changed = self.changes.changed
        count = self.shards_for(len(changed))

        def task(number: int) -> Output:
            if len(mine := changed.filter(shard_of(changed["slot"].to_numpy(), count) == number)):
                yield apply(source.rows_of(mine, columns))

        self.patch_from_tasks(table, task, count)

    def compact(self, snapshot: Snapshot) -> None:
        """Write a patched table whole again."""
        shards = self.shards_for(len(snapshot))
        self.write_from_tasks(snapshot.table, lambda shard: [snapshot.shard(shard, shards)], shards)
