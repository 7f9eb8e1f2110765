"""Clusters of a stated size at three nested levels, from a similarity graph."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.clustering.consensus import agreed_graph, consensus_runs
from litatlas.methods.clustering.graph import cluster_ties
from litatlas.methods.clustering.leiden import CACHED_NODES
from litatlas.methods.clustering.levels import levels_above
from litatlas.methods.clustering.ordering import ranks_of, rough_ranks
from litatlas.methods.clustering.sizing import Trial, first_resolution, partition_at_size
from litatlas.settings.cluster import ClusterSettings

SIZE_TOLERANCE = 0.05
_CONSENSUS_THREADS = 2  # the stage's one task leaves other cores idle, and threads share its graph


class Clustering(NamedTuple):
    """Each level is int32 (documents,), numbered from 0 by falling size; -1 if unclustered or absent."""

    cluster: Array
    area: Array
    field: Array
    size: float  # Σn²/Σn of the clusters
    resolution: float
    notes: list[str]  # for the user


def target_size(documents: int, settings: ClusterSettings) -> int:
    """By default clusters grow as √N while a corpus is small, and then barely: a subject has its own size."""
    if settings.size is not None:
        return settings.size
    return max(2, round(min(1.5 * math.sqrt(documents), 7 * math.log(max(documents, 1)))))


def least_size(documents: int, settings: ClusterSettings) -> int:
    """`min_size`, held to a fifth of the target; but one document is a cluster only on request."""
    return min(settings.min_size, max(2, target_size(documents, settings) // 5))


def cluster_graph(
    graph: csr_array, settings: ClusterSettings, seed: int, consensus: bool = False
) -> Clustering:
    """Every cluster is connected and has at least `least_size` documents."""
    documents = graph.shape[0]
    target, least = target_size(documents, settings), least_size(documents, settings)
    random = np.random.default_rng(seed)
    nodes = _node_numbers(graph, target)
    graph = cluster_ties(graph, nodes)
    sizes = np.ones(graph.shape[0])
    found = partition_at_size(graph, sizes, target, least, random)
    if consensus and (runs := consensus_runs(documents, settings)):
        agreed = agreed_graph(graph, found.resolution, runs, random, _CONSENSUS_THREADS)
        found = partition_at_size(agreed, sizes, target, least, random)
    levels = levels_above(cluster_ties(graph, found.labels), np.bincount(found.labels + 1)[1:], seed)
    cluster = np.append(found.labels, np.int32(-1))[nodes]
    area, field = (np.append(level, np.int32(-1))[cluster] for level in levels)
    notes = sizing_notes(found.trial, int((found.labels < 0).sum()), target, least)
    return Clustering(cluster, area, field, found.trial.size, found.resolution, notes)


def _node_numbers(graph: csr_array, target: int) -> Array:
    """Each document's node, or -1 if it has no ties.

    Documents come in random order, so in a large graph every edge would miss the cache. There, like is
    numbered beside like.
    """
    tied = np.diff(graph.indptr) > 0
    places = np.arange(len(tied))
    if len(tied) > CACHED_NODES:
        resolution = first_resolution(graph.data.sum(dtype=np.float64), tied.sum(), target)
        places = rough_ranks(graph, np.ones(len(tied)), resolution)
    return np.where(tied, ranks_of(np.argsort(np.where(tied, places, len(tied)))), -1)


def sizing_notes(trial: Trial, stranded: int, target: int, least: int) -> list[str]:
    """`stranded` documents have neighbours, and yet no cluster."""
    notes = []
    if trial.size and abs(trial.size / target - 1) > SIZE_TOLERANCE:
        notes.append(f"No resolution gave a cluster size of {target}; the nearest was {trial.size:.1f}.")
    if trial.size and (merged := trial.merged / (trial.clustered + stranded)) > 0.5:
        notes.append(
            f"{merged:.0%} of documents were in clusters of fewer than {least} before merging; "
            "a larger cluster.size suits this graph better."
        )
    if stranded:
        notes.append(
            f"{stranded:,} documents are unclustered because they form islands of fewer than {least}; "
            "a lower cluster.min_size keeps them."
        )
    return notes
