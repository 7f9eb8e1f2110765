"""A user's table that may be as long as the corpus: streamed to scratch, where tasks match its ids to keys."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, Column
from litatlas.errors import InputError
from litatlas.keys import keys_of, shard_of, slots_of
from litatlas.sources.identity import doi_ids, rows_named
from litatlas.sources.user_tables import normalise_ids
from litatlas.spark.tasks import exchange_rows
from litatlas.spark.writing import Written
from litatlas.stages.context import Context
from litatlas.stages.spool import Spool
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.table import Table

_PIECE_ROWS = 100_000
_NAMES = ["key", "id", "pmid", "doi"]


@dataclass(frozen=True)
class BroughtRows:
    """Its `paper` column names a document. No column is called as one of `_NAMES`."""

    path: str
    spool: Spool
    pieces: int
    schema: pa.Schema
    shards: int

    @classmethod
    def of(cls, context: Context, path: str, batches: Iterable[pa.Table]) -> Self:
        spool, pieces = Spool(context.scratch, "brought"), 0
        held: list[pa.Table] = []
        for batch in batches:
            if sum(map(len, held)) >= _PIECE_ROWS:
                spool.save(pieces, pa.concat_tables(held))
                held, pieces = [], pieces + 1
            held.append(batch)
        spool.save(pieces, pa.concat_tables(held))
        return cls(
            path, spool, pieces + 1, held[0].schema, context.shards_for(len(context.inputs.table(DOCUMENTS)))
        )

    def with_keys(self, context: Context, column: str) -> Self:
        """With the key of the document that each id of `column` names, or null. The two meet by their names."""
        corpus, matched = context.inputs.table(DOCUMENTS), Spool(context.scratch, f"keyed-{column}")
        place = self.schema.get_field_index(column)

        def send(shard: int) -> tuple[pa.Table, Array]:
            documents, rows = corpus.shard(shard, self.shards, _NAMES), self._share(shard)
            names = normalise_ids(documents["id"]), documents["pmid"], doi_ids(documents["doi"])
            trips = (np.arange(len(documents)) * self.shards + self._tasks_of(own) for own in names)
            sent = np.unique(
                np.concatenate([to[own.is_valid()] for to, own in zip(trips, names, strict=True)])
            )
            document, receivers = np.divmod(sent, self.shards)
            both = pa.concat_tables([documents.take(document), rows], promote_options="default")
            return both, np.append(receivers, self._tasks_of(normalise_ids(rows[column])))

        def receive(number: int, both: pa.Table) -> tuple[int, int]:
            documents = both.select(_NAMES).filter(both["key"].is_valid())
            rows = both.drop_columns(_NAMES).filter(both["key"].is_null())
            found = rows_named(documents, rows[column])
            keys = documents["key"].take(pa.array(found, mask=found < 0))
            matched.save(number, rows.set_column(place, column, keys))
            return int((found >= 0).sum()), len(pc.unique(rows[column].filter(found < 0)))

        known, strangers = np.sum(exchange_rows(context.spark, send, receive, self.shards), axis=0)
        if not known:
            raise InputError(f"{self.path}: none of its ids is in the corpus.")
        if strangers:
            context.notes.append(
                f"{self.path}: {strangers:,} ids are not in the corpus, and were passed over."
            )
        schema = self.schema.set(place, pa.field(column, pa.int64()))
        return replace(self, spool=matched, pieces=self.shards, schema=schema)

    def write(
        self, context: Context, table: Table, build: Callable[[pa.Table, Array, pa.Table], pa.Table]
    ) -> None:
        """Once all ids are keys: `build(a shard's documents, each row's place among them, their rows)`."""
        corpus, writer = context.inputs.table(DOCUMENTS), context.writer(table)

        def send(shard: int) -> tuple[pa.Table, Array]:
            rows = self._share(shard).drop_null()
            return rows, shard_of(slots_of(rows["paper"].to_numpy()), self.shards)

        def receive(shard: int, rows: pa.Table) -> Written:
            documents = corpus.shard(shard, self.shards, ["slot", "key", "id"])
            return writer.write(
                [build(documents, pc.index_in(rows["paper"], documents["key"]).to_numpy(), rows)]
            )

        writer.commit(exchange_rows(context.spark, send, receive, self.shards))

    def _share(self, shard: int) -> pa.Table:
        pieces = map(self.spool.load, range(shard, self.pieces, self.shards))
        return pa.concat_tables([self.schema.empty_table(), *pieces])

    def _tasks_of(self, names: Column) -> Array:
        distinct = pc.unique(names)
        tasks = shard_of(slots_of(keys_of(distinct.fill_null(""))), self.shards)
        return tasks[pc.index_in(names, distinct).to_numpy()]
