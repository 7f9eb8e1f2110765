"""Writes a clustering, a shard to a task, under ids that last from run to run."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, null_if_negative
from litatlas.methods.lineage import Overlaps, carry_over
from litatlas.spark.tasks import Output
from litatlas.stages.context import Context
from litatlas.stages.step import Summary
from litatlas.workspace.schemas.results import CLUSTER_CHANGES, CLUSTERS, LEVELS

# One shard's documents (slot, key), and their numbers at each level: from 0 across the corpus, or -1.
Numbered = tuple[pa.Table, Sequence[Array]]

# A shard has few documents of any one cluster, so its tally is hardly shorter than it. Tasks sum many.
_MOST_TALLIES = 8


def write_lasting_clusters(
    context: Context, method: str, numbered: Callable[[int], Numbered], shards: int
) -> tuple[Summary, list[Array]]:
    """Write a new clustering under the ids of the step's last one, and add to the record of what changed.

    `numbered(shard)` is called twice, in tasks. Returns the summary and, for each level, the id that each of
    the new numbers was given.
    """
    clusters, changes, earlier = CLUSTERS.of(method), CLUSTER_CHANGES.of(method), context.earlier
    old = earlier.table(clusters) if earlier.has(changes) else None
    unused = earlier.summary(clusters)["unused_ids"] if old else dict.fromkeys(LEVELS, 0)
    groups = np.array_split(np.arange(shards), min(shards, _MOST_TALLIES))

    def overlaps(shard: int) -> list[Overlaps]:
        documents, numbers = numbered(shard)
        was = old.shard(shard, shards) if old else clusters.schema.empty_table()
        kept = was.take(pc.index_in(documents["key"], was["key"]))
        gone = was.filter(pc.invert(pc.is_in(was["key"], documents["key"])))
        return [
            Overlaps.between(kept[level].fill_null(-1).to_numpy(), after, gone[level].drop_null().to_numpy())
            for level, after in zip(LEVELS, numbers, strict=True)
        ]

    tally = reduce(_added, context.map(lambda group: reduce(_added, map(overlaps, group.tolist())), groups))
    lineages = [carry_over(each, unused[level]) for level, each in zip(LEVELS, tally, strict=True)]
    ids = [lineage.ids for lineage in lineages]

    def task(shard: int) -> Output:
        documents, numbers = numbered(shard)
        for level, given, after in zip(LEVELS, ids, numbers, strict=True):
            documents = documents.append_column(level, null_if_negative(np.append(given, -1)[after]))
        yield documents

    context.write_from_tasks(clusters, task, shards)
    events = [
        {"run": context.run, "level": level, **event._asdict()}
        for level, lineage in zip(LEVELS, lineages, strict=True)
        for event in lineage.events
    ]
    history = [*earlier.table(changes).read().to_pylist(), *events] if old else []
    context.write(changes, pa.Table.from_pylist(history, changes.schema))
    return {"unused_ids": {level: each.next_id for level, each in zip(LEVELS, lineages, strict=True)}}, ids


def _added(one: list[Overlaps], other: list[Overlaps]) -> list[Overlaps]:
    return [*map(Overlaps.plus, one, other, strict=True)]
