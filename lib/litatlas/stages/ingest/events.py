"""The events that all files gave, as tasks pass over them: a part of about a shard's size at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from litatlas.arrays import Array
from litatlas.keys import shard_of
from litatlas.sources.records import REJECT
from litatlas.spark.tasks import exchange_rows, fold, run_dealt
from litatlas.stages.context import Context
from litatlas.workspace.schemas.corpus import EVENTS
from litatlas.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Events:
    """Lives on the driver. Each pass reads only the columns that it names."""

    spark: SparkSession
    parts: Sequence[Snapshot]
    condition: pc.Expression

    @classmethod
    def of(cls, context: Context) -> Self:
        """Records and deletions."""
        table = context.inputs.table(EVENTS)
        return cls(context.spark, table.split(context.shards_for(len(table))), pc.field("event") != REJECT)

    def where(self, condition: pc.Expression) -> Self:
        return replace(self, condition=self.condition & condition)

    def of_files(self, sources: Sequence[str]) -> Self:
        return self.where(pc.field("source").isin(sources))

    def collect(self, columns: Sequence[str], select: Callable[[pa.Table], pa.Table]) -> pa.Table:
        """Bring the few rows that `select` makes of each part to the driver."""
        return pa.concat_tables(run_dealt(self.spark, self._on_part(columns, select), range(len(self.parts))))

    def fold[Result](
        self,
        columns: Sequence[str],
        summarise: Callable[[pa.Table], Result],
        combine: Callable[[Result, Result], Result],
    ) -> Result:
        return fold(self.spark, self._on_part(columns, summarise), combine, len(self.parts))

    def by_shard[Result](
        self,
        columns: Sequence[str],
        shards: int,
        receive: Callable[[pa.Table], Result],
        prepare: Callable[[pa.Table], pa.Table] = pa.table,
    ) -> list[Result]:
        """Bring together the rows that `prepare` makes of each part, by their `slot`."""

        def addressed(part: pa.Table) -> tuple[pa.Table, Array]:
            rows = prepare(part)
            return rows, shard_of(rows["slot"].to_numpy(), shards)

        send = self._on_part(columns, addressed)
        return exchange_rows(self.spark, send, lambda _, rows: receive(rows), shards, len(self.parts))

    def _on_part[Result](
        self, columns: Sequence[str], task: Callable[[pa.Table], Result]
    ) -> Callable[[int], Result]:
        parts, condition = self.parts, self.condition
        return lambda number: task(parts[number].read(columns, condition))
