"""Coverage, size and coherence: each cluster's documents meet in one task."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array
from litatlas.methods.quality.bootstrap import group_sums, groups_of, ratios
from litatlas.methods.quality.coherence import coherence_by_size, divergences, expected_divergence
from litatlas.spark.tasks import exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.evaluate.solution import Measures, Solution, curve_rows
from litatlas.workspace.readers import FieldCounts
from litatlas.workspace.schemas.results import RANDOM_DIVERGENCE


def measure_text(context: Context, solution: Solution, weights: Array) -> Measures:
    text, baseline = FieldCounts.of(context.inputs, "ta"), context.inputs.table(RANDOM_DIVERGENCE).read()
    send, receive = partial(_by_cluster, solution, text), partial(_cluster_sums, text, baseline)
    sums, *by_cluster = zip(*exchange_rows(context.spark, send, receive, solution.shards), strict=True)
    documents, clustered, with_terms, gains = np.sum(sums, axis=0)
    sizes, scored_sizes, coherences = map(np.concatenate, by_cluster)
    scores = {
        "coverage": ratios(weights, clustered, documents),
        "clusters": np.array([len(sizes)]),
        "cluster_size": np.array([sizes @ sizes / sizes.sum() if len(sizes) else np.nan]),
        "coherence": ratios(weights, gains, with_terms),
    }
    return Measures(scores, [curve_rows("coherence", *coherence_by_size(scored_sizes, coherences))])


def _by_cluster(solution: Solution, text: FieldCounts, shard: int) -> tuple[pa.Table, Array]:
    keys, clusters = solution.members(shard)
    rows = text.snapshot.shard(shard, solution.shards, ["terms", "counts"])
    rows = rows.append_column("group", pa.array(groups_of(keys))).append_column("cluster", pa.array(clusters))
    return rows, np.where(clusters >= 0, clusters % solution.shards, shard)


def _cluster_sums(text: FieldCounts, baseline: pa.Table, _: int, rows: pa.Table) -> tuple[Array, ...]:
    """Four sums by bootstrap group; the clusters' sizes; and for those with terms, sizes and coherences."""
    groups, clusters = rows["group"].to_numpy(), rows["cluster"].to_numpy()
    inside = clusters >= 0
    scored = inside & (pc.list_value_length(rows["terms"]).to_numpy() > 0)
    _numbers, cluster, sizes = np.unique(clusters[scored], return_inverse=True, return_counts=True)
    gains = -divergences(text.matrix(rows.filter(scored)), cluster)
    if len(sizes):
        gains += expected_divergence(sizes, *(column.to_numpy() for column in baseline.columns))[cluster]
    sums = [*map(group_sums, (groups, groups[inside], groups[scored])), group_sums(groups[scored], gains)]
    all_sizes = np.unique_counts(clusters[inside]).counts
    return np.array(sums), all_sizes, sizes, np.bincount(cluster, gains) / sizes
