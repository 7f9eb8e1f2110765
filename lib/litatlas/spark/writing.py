"""Tasks write a table's files straight from Arrow, and the driver makes one Delta commit of them all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
from deltalake.transaction import AddAction
from pyspark import TaskContext

from litatlas.spark.tasks import Output, Removed, Tally
from litatlas.workspace.data_files import write_files
from litatlas.workspace.delta import commit
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.storage import Folder


class Written(NamedTuple):
    files: list[AddAction]
    tallies: list[Any]


@dataclass(frozen=True)
class TableWriter:
    """Rows replace the table or, from `patch` 1 up, are appended to it. It pickles."""

    table: Table
    folder: Folder
    patch: int = 0

    def write(self, outputs: Output) -> Written:
        """In a task. If Spark runs the task twice, only the files of the attempt that it keeps are committed."""
        task, tallies = TaskContext.get(), []
        assert task is not None

        def rows() -> Iterator[pa.Table]:
            for output in outputs:
                if isinstance(output, Tally):
                    tallies.append(output.value)
                elif isinstance(output, Removed):
                    yield self.table.tombstones(output.documents, self.patch)
                else:
                    yield self.table.stored(output, self.patch)

        return Written(write_files(self.folder, task.partitionId(), rows()), tallies)

    def commit(self, results: Iterable[Written]) -> list[Any]:
        """On the driver. Returns the tasks' tallies, in order."""
        results = list(results)
        files = [file for result in results for file in result.files]
        commit(self.folder, self.table.stored_schema, files, append=self.patch > 0)
        return [tally for result in results for tally in result.tallies]
