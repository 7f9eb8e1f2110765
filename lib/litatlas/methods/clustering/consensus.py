"""A consensus of Leiden runs, so that clusters owe less to chance and change less as the corpus grows."""

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.clustering.graph import edge_arrays
from litatlas.methods.clustering.leiden import leiden_iteration
from litatlas.settings.cluster import ClusterSettings

_ITERATIONS = 2  # runs of one iteration agree on worse clusters; a third changes nothing
_KEPT = 0.05  # of an edge that no run keeps: enough for small clusters to find a neighbour


def consensus_runs(documents: int, settings: ClusterSettings) -> int:
    if settings.consensus_runs is not None:
        return settings.consensus_runs
    return min(max(2_000_000 // max(documents, 1), 6), 20)


def agreed_graph(graph: csr_array, resolution: float, runs: int, random: np.random.Generator) -> csr_array:
    """Each edge's weight times (0.05 + the share of independent runs that put its ends in one cluster)."""
    sizes = np.ones(graph.shape[0])
    found = np.empty((len(sizes), runs), np.int32)
    for run in range(runs):
        labels = np.arange(len(sizes), dtype=np.int32)
        for _ in range(_ITERATIONS):
            labels = leiden_iteration(graph, sizes, labels, resolution, random)
        found[:, run] = labels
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
