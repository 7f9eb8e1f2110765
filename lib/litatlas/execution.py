"""Brings steps up to date one at a time, each ending in a checkpoint."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pydantic_core import to_jsonable_python
from pyspark.sql import SparkSession
from threadpoolctl import threadpool_limits

from litatlas.progress import Progress
from litatlas.settings.tree import Settings
from litatlas.stages.context import Context
from litatlas.stages.step import Step, digest
from litatlas.workspace.changes import Changes
from litatlas.workspace.manifest import FIT, Checkpoint
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.snapshot import Snapshot
from litatlas.workspace.store import View, Workspace

# Past either of these, reading a table's patches costs more than writing it whole once.
_MOST_PATCHES = 50
_MOST_PATCHED_SHARE = 0.5


@dataclass
class Execution:
    workspace: Workspace
    settings: Settings
    progress: Progress
    start_spark: Callable[[], SparkSession]
    current: dict[str, Checkpoint] = field(default_factory=dict)  # the steps known to be up to date
    _changes: dict[int, Changes] = field(default_factory=dict)

    @property
    def view(self) -> View:
        return View(self.workspace, self.current)

    def advance(self, step: Step, needed: bool = True) -> None:
        """Keep the step's checkpoint if it is up to date. Otherwise, if it is needed, update it or run it."""
        if not needed and not all(self.view.has(table) for table in step.reads):
            return
        writers = [self.view.writer_of(table) for table in step.reads]
        writers += [self.current[FIT]] if FIT in self.current else []
        # The basis is all that went in but the documents of the day.
        fits = [writer.fit or writer.identity for writer in writers if writer.stage != "ingest"]
        basis = digest([step.name, step.revision, step.uses, fits])
        fingerprint = digest([basis, [writer.identity for writer in writers]])
        manifest = self.workspace.manifest
        # Plain files have no earlier version to go back to.
        done = (
            manifest.checkpoints.get(step.name)
            if step.files
            else manifest.starting_point(step.name, fingerprint)
        )
        if done and done.fingerprint == fingerprint and all(map(self.workspace.root.has, step.files)):
            self.record(done)
        elif needed:
            if done and step.files:
                self.record(replace(done, fingerprint=""))  # it no longer vouches for them
            self.record(self._run(step, writers, basis, fingerprint, done))

    def record(self, done: Checkpoint) -> None:
        self.current[done.step] = done
        if self.workspace.manifest.checkpoints.get(done.step) != done:
            self.workspace.manifest.checkpoints[done.step] = done
            self.workspace.manifest.save()

    def changes_since(self, version: int) -> Changes:
        if version not in self._changes:
            self._changes[version] = Changes.between(
                self._snapshot(DOCUMENTS, version), self.view.table(DOCUMENTS)
            )
        return self._changes[version]

    def compact(self, table: Table) -> None:
        """Fold a current table's patches into it. Its content, and so its identity, stay."""
        done, snapshot = self.view.writer_of(table), self.view.table(table)
        if snapshot.patches:
            with self.progress.step(f"compact/{table.name}"):
                self._context(done.step, done.fingerprint, [done], done).compact(snapshot)
            self.record(
                replace(done, tables=done.tables | {table.name: self.workspace.latest_version(table)})
            )

    def _run(
        self, step: Step, writers: list[Checkpoint], basis: str, fingerprint: str, previous: Checkpoint | None
    ) -> Checkpoint:
        context = self._context(step.name, fingerprint, writers, previous)
        with self.progress.step(step.name), threadpool_limits(1):
            start = time.perf_counter()
            if previous and previous.basis == basis and step.update:
                context.notes += previous.notes
                for table in step.writes:
                    self.workspace.restore(table, previous.tables[table.name])
                summary, fit = previous.summary | step.update(context), previous.fit
                for table in step.writes:
                    self._compact_if_due(context, table)
            else:
                # Cluster ids are inherited, so the same input need not give the same output twice.
                summary, fit = step.run(context), digest([fingerprint, previous and previous.identity])
            seconds = round(time.perf_counter() - start, 2)
        (self.workspace.root / "scratch" / step.name).remove()
        return Checkpoint(
            step.name,
            fingerprint,
            context.identity or digest([fit, fingerprint]),
            {table.name: self.workspace.latest_version(table) for table in step.writes},
            seconds,
            context.run,
            to_jsonable_python(summary),  # as it will read back
            list(dict.fromkeys(context.notes)),
            basis,
            fit,
            self.view.version(DOCUMENTS) if FIT in self.current else None,
        )

    def _context(
        self, name: str, fingerprint: str, writers: list[Checkpoint], previous: Checkpoint | None
    ) -> Context:
        scratch = self.workspace.root / "scratch" / name
        for leftover in set(scratch.names()) - {fingerprint}:
            (scratch / leftover).remove()
        inputs = View(self.workspace, {writer.step: writer for writer in writers})
        return Context(
            self.settings,
            inputs,
            self.view,
            scratch / fingerprint,
            previous,
            self.start_spark,
            self.changes_since,
        )

    def _compact_if_due(self, context: Context, table: Table) -> None:
        if table.is_per_document:
            snapshot = self._snapshot(table, self.workspace.latest_version(table))
            base, patched = (
                sum(file.rows for file in snapshot.files if bool(file.patch) == kind)
                for kind in (False, True)
            )
            if snapshot.patches >= _MOST_PATCHES or patched > _MOST_PATCHED_SHARE * base:
                context.compact(snapshot)

    def _snapshot(self, table: Table, version: int) -> Snapshot:
        return Snapshot.load(table, self.workspace.folder_of(table.name), version)
