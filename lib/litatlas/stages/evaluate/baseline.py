"""The divergence of random clusters, which coherence is measured against."""

import numpy as np
import pyarrow as pa

from litatlas.methods.quality.coherence import random_divergence, size_grid
from litatlas.stages.context import Context
from litatlas.stages.step import Summary
from litatlas.stages.tallies import counted, summed
from litatlas.workspace.readers import FieldCounts
from litatlas.workspace.schemas.results import CLUSTERS, RANDOM_DIVERGENCE

_POOL_DOCUMENTS = 100_000


def sample_baseline(context: Context) -> Summary:
    """Clusters are drawn from the whole corpus or, from a large one, from a shard: itself a random sample."""
    text = FieldCounts.of(context.inputs, "ta")
    documents, seed = len(text.snapshot), context.settings.seed
    clusters = context.settings.evaluate.random_clusters
    pools = -(-documents // _POOL_DOCUMENTS)
    sizes = _sizes_in_use(context) if clusters else size_grid(documents // pools)
    tasks = min(len(sizes), context.shards_for(documents) if clusters else 2)

    def task(number: int) -> list[tuple[int, float]]:
        pool = text.shard(0, pools)
        pool = pool[np.diff(pool.indptr) > 0]
        return [
            (size, random_divergence(pool, size, clusters, seed)) for size in sizes[number::tasks] if pool.nnz
        ]

    curve = sorted(point for points in context.map(task, range(tasks)) for point in points)
    rows = [{"size": size, "divergence": divergence} for size, divergence in curve]
    context.write(RANDOM_DIVERGENCE, pa.Table.from_pylist(rows, RANDOM_DIVERGENCE.schema))
    return {}


def _sizes_in_use(context: Context) -> list[int]:
    sizes = {1}
    for name in context.inputs.parts(CLUSTERS):
        pieces = context.inputs.table(CLUSTERS.of(name)).pieces(["cluster"])
        sizes.update(summed(counted(piece.drop_null()) for piece in pieces)["size"].to_pylist())
    return sorted(sizes)
