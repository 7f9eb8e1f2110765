"""The graph that is clustered, and its contraction to a graph of groups."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.search import Neighbors
from litatlas.settings.cluster import ClusterSettings


def similarity_graph(
    keys: Array, neighbors: Neighbors, settings: ClusterSettings, power: float = 1, by_strength: bool = False
) -> csr_array:
    """W + Wᵀ, where W holds each document's `strongest_shares`. Row i is the document `keys[i]`."""
    return both_ways(graph_among(keys, strongest_shares(neighbors, settings, power, by_strength)))


def both_ways(shares: csr_array) -> csr_array:
    shares.sum_duplicates()
    return shares + shares.T


def strongest_shares(
    neighbors: Neighbors, settings: ClusterSettings, power: float = 1, by_strength: bool = False
) -> Neighbors:
    """Each document's strongest scores, raised to `power` and summing to 1.

    With `by_strength` they sum to their `power`-norm, so a document with only weak matches has little say.
    """
    offsets, keys = (np.require(each, np.int64, "W") for each in (neighbors.offsets, neighbors.keys))
    scores = np.require(neighbors.scores, np.float32, "W")
    return Neighbors(*_strongest_shares(offsets, keys, scores, settings.edges, float(power), by_strength))


def graph_among(keys: Array, lists: Neighbors) -> csr_array:
    """Row and column i stand for `keys[i]`. Neighbours that are not among the keys are passed over."""
    # A hash table, since tens of millions of binary searches would take longer than the clustering.
    columns = pc.index_in(pa.array(lists.keys), pa.array(keys))
    offsets, weights = lists.offsets, lists.scores
    if columns.null_count:
        known = np.flatnonzero(columns.is_valid())
        offsets, weights, columns = np.searchsorted(known, offsets), weights[known], columns.drop_null()
    parts = np.require(weights, requirements="W"), columns.to_numpy().copy(), offsets.astype(np.int32)
    return csr_array(parts, shape=(len(keys), len(keys)))


@kernel
def _strongest_shares(
    offsets: Array, targets: Array, scores: Array, edges: int, power: float, by_strength: bool
) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(offsets), np.int64)
    kept = np.empty(len(targets), np.int64)
    shares = np.empty(len(targets), np.float32)
    end = 0
    for row in range(len(offsets) - 1):
        start, best, total = end, 0.0, 0.0
        for at in range(offsets[row], min(offsets[row] + edges, offsets[row + 1])):
            best = max(best, scores[at])  # relative to the best, no power leaves float32's range
            kept[end], shares[end] = targets[at], (scores[at] / best) ** power
            total += shares[end]
            end += 1
        strength = best * total ** (1 / power) if by_strength else 1.0
        for at in range(start, end):
            shares[at] *= strength / total
        starts[row + 1] = end
    return starts, kept[:end], shares[:end]


def cluster_ties(graph: csr_array, labels: Array, wanted: Array | None = None) -> csr_array:
    """The summed edge weight between each two clusters: symmetric, with an empty diagonal.

    Nodes labelled -1 are left out. The rows of clusters that are not `wanted` stay empty.
    """
    count = int(labels.max(initial=-1)) + 1
    wanted = np.ones(count, bool) if wanted is None else wanted
    return csr_array(_contract(*edge_arrays(graph), labels.astype(np.int32), wanted), shape=(count, count))


def best_columns(matrix: csr_array, scores: Array) -> Array:
    """The column of each row's first entry with the highest of `scores`; -1 for an empty row."""
    lengths = np.diff(matrix.indptr)
    starts, columns = matrix.indptr[:-1][lengths > 0], np.full(len(lengths), -1)
    at_best = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, starts), lengths[lengths > 0]))
    columns[lengths > 0] = matrix.indices[at_best[np.searchsorted(at_best, starts)]]
    return columns


def edge_arrays(graph: csr_array) -> tuple[Array, Array, Array]:
    """CSR parts in the one set of types that the kernels are compiled for. Unsigned indices skip a check."""
    return (
        graph.indptr.astype(np.int32, copy=False).view(np.uint32),
        graph.indices.astype(np.int32, copy=False).view(np.uint32),
        graph.data.astype(np.float32, copy=False),
    )


@kernel
def _contract(
    indptr: Array, indices: Array, weights: Array, labels: Array, wanted: Array
) -> tuple[Array, Array, Array]:
    count = len(wanted)
    first = np.full(count, -1, np.int32)  # each cluster's members, as a linked list
    following = np.empty(len(labels), np.int32)
    for node in range(len(labels) - 1, -1, -1):
        if labels[node] >= 0 and wanted[labels[node]]:
            following[node], first[labels[node]] = first[labels[node]], node

    starts = np.zeros(count + 1, np.int32)
    others = np.empty(len(indices), np.int32)  # pages that are never written take no memory
    ties = np.empty(len(indices), np.float32)
    place = np.full(count, -1, np.int32)  # where each cluster last stood in `others`
    end = 0
    for cluster in range(count):
        start, node = end, first[cluster]
        while node >= 0:
            for edge in range(indptr[node], indptr[node + 1]):
                other = labels[indices[edge]]
                if other < 0 or other == cluster:
                    continue
                if place[other] < start:
                    place[other], others[end], ties[end] = end, other, 0
                    end += 1
                ties[place[other]] += weights[edge]
            node = following[node]
        starts[cluster + 1] = end
    return ties[:end], others[:end], starts
