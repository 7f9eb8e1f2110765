"""The blocked join. Pairs of documents never enter a shuffle.

Targets are packed into scratch files once. A task holds one shard of queries and streams every block past it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pyarrow as pa
from pyspark import Broadcast

from litatlas.arrays import row_numbers
from litatlas.keys import shard_of
from litatlas.methods.search import Neighbors, PrunedSearch, Search
from litatlas.stages.context import Context
from litatlas.stages.step import Summary
from litatlas.workspace.snapshot import Snapshot
from litatlas.workspace.storage import Folder

_RECALL_QUERIES = 1000

ToRows = Callable[[pa.Table], Any]


@dataclass
class Join:
    table: Snapshot
    to_rows: ToRows
    search: Broadcast[Search]
    scratch: Folder
    shards: int
    k: int
    blocks: Sequence[str] = ()

    @classmethod
    def packed(cls, context: Context, table: Snapshot, search: Search, to_rows: ToRows) -> Self:
        """With every document for a target."""
        shards, sent = context.shards_for(len(table)), context.spark.sparkContext.broadcast(search)
        join = cls(table, to_rows, sent, context.scratch, shards, context.settings.similarity.neighbors)
        return join._with_targets(context, "all", lambda shard: table.shard(shard, shards), shards)

    def of_some(self, context: Context, documents: pa.Table) -> Self:
        """The same search, with only these documents (slot, key) for targets."""
        table, count = self.table, context.shards_for(len(documents))
        shards = shard_of(documents["slot"].to_numpy(), count)
        return self._with_targets(
            context, "some", lambda shard: table.rows_of(documents.filter(shards == shard)), count
        )

    def neighbors_of(self, queries: pa.Table, exact: bool = False) -> Neighbors:
        search = self.search.value
        return self._found_by(
            search.exact() if exact and isinstance(search, PrunedSearch) else search, queries
        )

    def widen_to_recall(self, context: Context) -> Summary:
        """Widen a pruned search until it reaches its recall on a sample."""
        if not isinstance(self.search.value, PrunedSearch):
            return {}

        def measure(_: int) -> Summary:
            sample = self.table.shard(0, max(1, len(self.table) // _RECALL_QUERIES))
            search, truth, widenings = self.search.value, self.neighbors_of(sample, exact=True), 0
            while isinstance(search, PrunedSearch):
                if (recall := _recall(self._found_by(search, sample), truth)) >= search.target_recall:
                    return {"recall": recall, "widenings": widenings}
                search, widenings = search.widened(), widenings + 1
            return {"recall": 1.0, "widenings": widenings}

        [summary] = context.map(measure, [0])
        self.widen(context, summary["widenings"])
        return summary

    def widen(self, context: Context, times: int) -> None:
        search = self.search.value
        for _ in range(times):
            search = search.widened() if isinstance(search, PrunedSearch) else search
        if times:
            self.search.destroy()
            self.search = context.spark.sparkContext.broadcast(search)

    def _found_by(self, search: Search, queries: pa.Table) -> Neighbors:
        blocks = map(self.scratch.load_arrays, self.blocks)
        return search.search(self.to_rows(queries), queries["key"].to_numpy().copy(), blocks, self.k)

    def _with_targets(
        self, context: Context, label: str, targets_of: Callable[[int], pa.Table], count: int
    ) -> Self:
        def pack(shard: int) -> list[str]:
            if not len(targets := targets_of(shard)):
                return []
            blocks = self.search.value.pack(self.to_rows(targets), targets["key"].to_numpy().copy())
            names = [f"{label}-{shard}-{number}" for number in range(len(blocks))]
            for name, block in zip(names, blocks, strict=True):
                self.scratch.save_arrays(name, block)
            return names

        return replace(self, blocks=[name for names in context.map(pack, range(count)) for name in names])


def _recall(found: Neighbors, truth: Neighbors) -> float:
    ours, true = (set(zip(row_numbers(each.offsets), each.keys, strict=True)) for each in (found, truth))
    return len(ours & true) / len(true) if true else 1.0
