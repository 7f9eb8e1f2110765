"""The Leiden algorithm (Traag, Waltman and van Eck 2019) for the constant Potts model.

It raises Σ over clusters of (edge weight inside − resolution · pairs of documents inside). A node may stand
for several documents: `sizes` says how many. Graphs are symmetric, with positive weights and no loops.
"""

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.clustering.graph import cluster_ties, edge_arrays

CACHED_NODES = 1 << 16  # a graph of up to this many stays in the processor's cache, in any order
_WINDOW = 1 << 11


def leiden_iteration(
    graph: csr_array, sizes: Array, labels: Array, resolution: float, random: np.random.Generator
) -> Array:
    """Improve `labels` by moving nodes, then ever larger pieces of clusters. Clusters come out connected."""
    node_of = np.arange(len(labels), dtype=np.int32)  # where each first node is in the contracted graph
    labels = labels.astype(np.uint32)
    while True:
        edges = edge_arrays(graph)
        order = _visiting_order(len(labels), random)
        _move_nodes(*edges, sizes, labels, resolution, order)
        pieces = _renumbered(_grow_pieces(*edges, sizes, labels, resolution, order))
        count = pieces.max(initial=-1) + 1
        if count == len(labels):
            return node_of
        piece_labels = np.empty(count, np.uint32)
        piece_labels[pieces] = _renumbered(labels)
        graph, sizes = cluster_ties(graph, pieces), np.bincount(pieces, sizes)
        labels, node_of = piece_labels, pieces[node_of]


def leiden_clusters(
    graph: csr_array, sizes: Array, resolution: float, random: np.random.Generator, iterations: int = 1
) -> Array:
    """From nodes that are each alone."""
    labels = np.arange(len(sizes))
    for _ in range(iterations):
        labels = leiden_iteration(graph, sizes, labels, resolution, random)
    return labels


def greedy_pieces(graph: csr_array, sizes: Array, resolution: float) -> Array:
    """Small connected groups, from one pass over the nodes in their order."""
    one_cluster, order = np.zeros(len(sizes), np.uint32), np.arange(len(sizes), dtype=np.uint32)
    return _renumbered(_grow_pieces(*edge_arrays(graph), sizes, one_cluster, resolution, order))


def _renumbered(labels: Array) -> Array:
    """Close the gaps in non-negative labels, keeping their order."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def _visiting_order(nodes: int, random: np.random.Generator) -> Array:
    """Random. A large graph is visited a window of nodes at a time, whose edges stay in the cache."""
    window = _WINDOW if nodes > CACHED_NODES else max(nodes, 1)
    order = np.arange(nodes, dtype=np.uint32)
    for start in range(0, nodes, window):
        random.shuffle(order[start : start + window])
    return order


@kernel
def _move_nodes(
    indptr: Array,
    indices: Array,
    weights: Array,
    sizes: Array,
    labels: Array,
    resolution: float,
    order: Array,
) -> None:
    """Move each node to the cluster where it gains most, and revisit the neighbours that it leaves behind."""
    nodes = len(labels)
    totals = np.zeros(nodes)  # documents in each cluster
    for node in range(nodes):
        totals[labels[node]] += sizes[node]
    unused, spare = np.empty(nodes, np.uint32), 0  # a stack of the labels of empty clusters
    for label in range(nodes):
        unused[spare] = label
        spare += totals[label] == 0

    ties = np.zeros(nodes, np.float32)  # from the node in hand to each cluster
    touched = np.empty(nodes + 1, np.uint32)
    queue, queued = order.copy(), np.ones(nodes, np.bool_)
    head, tail = 0, nodes
    while head < tail:
        node = queue[head % nodes]
        head += 1
        queued[node] = False
        found = 0
        for edge in range(indptr[node], indptr[node + 1]):
            label = labels[indices[edge]]
            touched[found] = label
            found += ties[label] == 0  # no branch: it would be mispredicted half of the time
            ties[label] += weights[edge]

        own, cost = labels[node], resolution * sizes[node]
        totals[own] -= sizes[node]
        # The margin is wider than float32's rounding, which could otherwise send nodes round in a circle.
        best, gain = own, ties[own] * (1 + 1e-5) - cost * totals[own]
        if gain < 0:
            best, gain = unused[spare - 1], 0.0
        for at in range(found):
            label = touched[at]
            if ties[label] - cost * totals[label] > gain:
                best, gain = label, ties[label] - cost * totals[label]
            ties[label] = 0
        if best != own:
            if totals[best] == 0:
                spare -= 1
            if totals[own] == 0:
                unused[spare] = own
                spare += 1
            labels[node] = best
            for edge in range(indptr[node], indptr[node + 1]):
                other = indices[edge]
                if not queued[other] and labels[other] != best:
                    queue[tail % nodes], queued[other] = other, True
                    tail += 1
        totals[best] += sizes[node]


@kernel
def _grow_pieces(
    indptr: Array,
    indices: Array,
    weights: Array,
    sizes: Array,
    labels: Array,
    resolution: float,
    order: Array,
) -> Array:
    """Leiden's refinement, greedily: a node that is still alone joins the best piece of its own cluster."""
    pieces = np.arange(len(labels), dtype=np.uint32)
    totals = sizes.copy()
    ties = np.zeros(len(labels), np.float32)
    touched = np.empty(len(labels) + 1, np.uint32)
    for node in order:
        if totals[node] != sizes[node]:
            continue
        found = 0
        for edge in range(indptr[node], indptr[node + 1]):
            if labels[indices[edge]] == labels[node]:
                piece = pieces[indices[edge]]
                touched[found] = piece
                found += ties[piece] == 0
                ties[piece] += weights[edge]
        best, gain, cost = node, 0.0, resolution * sizes[node]
        for at in range(found):
            piece = touched[at]
            if ties[piece] - cost * totals[piece] > gain:
                best, gain = piece, ties[piece] - cost * totals[piece]
            ties[piece] = 0
        pieces[node] = best
        totals[node] -= sizes[node]
        totals[best] += sizes[node]
    return pieces
