"""A consensus of Leiden runs, so that clusters owe less to chance and change less as the corpus grows."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.clustering.graph import edge_arrays
from litatlas.methods.clustering.leiden import leiden_clusters
from litatlas.settings.cluster import ClusterSettings

_ITERATIONS = 2  # runs of one iteration agree on worse clusters; a third changes nothing
_KEPT = 0.05  # of an edge that no run keeps: enough for small clusters to find a neighbour


def consensus_runs(documents: int, settings: ClusterSettings) -> int:
    if settings.consensus_runs is not None:
        return settings.consensus_runs
    return min(max(2_000_000 // max(documents, 1), 6), 20)


def agreed_graph(
    graph: csr_array, resolution: float, runs: int, random: np.random.Generator, threads: int = 1
) -> csr_array:
    """Each edge's weight times (0.05 + the share of independent runs that put its ends in one cluster)."""
    run = partial(leiden_clusters, graph, np.ones(graph.shape[0]), resolution, iterations=_ITERATIONS)
    with ThreadPoolExecutor(threads) as pool:  # each run has its own generator, so threads change nothing
        found = np.column_stack(list(pool.map(run, random.spawn(runs))))
    weights = _agreed_weights(*edge_arrays(graph), found)
    return csr_array((weights, graph.indices, graph.indptr), shape=graph.shape)


@kernel
def _agreed_weights(indptr: Array, indices: Array, weights: Array, labels: Array) -> Array:
    """`labels` is (nodes, runs)."""
    agreed, runs = np.empty_like(weights), labels.shape[1]
    for node in range(len(labels)):
        for edge in range(indptr[node], indptr[node + 1]):
            together = 0
            for run in range(runs):
                together += labels[node, run] == labels[indices[edge], run]
            agreed[edge] = weights[edge] * (_KEPT + together / runs)
    return agreed
