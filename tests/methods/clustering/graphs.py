"""Graphs whose structure is known."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from litatlas.methods.clustering.graph import similarity_graph
from litatlas.methods.search import Neighbors
from litatlas.settings.cluster import ClusterSettings


def from_edges(nodes, edges):
    """`edges` are (one end, other end, weight)."""
    dense = np.zeros((nodes, nodes), np.float32)
    for one, other, weight in edges:
        dense[one, other] = dense[other, one] = weight
    return csr_array(dense)


def as_neighbors(targets, seed=0):
    """Row i of `targets` holds document i's neighbours, and the next document in place of itself."""
    documents, k = targets.shape
    targets = (targets + (targets == np.arange(documents)[:, None])) % documents
    scores = np.sort(np.random.default_rng(seed).uniform(1, 2, targets.shape))[:, ::-1]
    return Neighbors(np.arange(documents + 1) * k, targets.ravel(), scores.ravel().astype(np.float32))


def graph_of(neighbors):
    return similarity_graph(np.arange(len(neighbors.offsets) - 1), neighbors, ClusterSettings())


def planted(groups, size, stray=0.2, seed=0):
    """Document i is in group i // size, and a `stray` share of its neighbours are anywhere."""
    random, documents = np.random.default_rng(seed), groups * size
    own, steps = np.arange(documents)[:, None], random.integers(1, size, size=(documents, 15))
    inside, anywhere = own // size * size + (own + steps) % size, random.integers(documents, size=steps.shape)
    return graph_of(as_neighbors(np.where(random.random(steps.shape) < stray, anywhere, inside), seed))


def ring_lists(documents, seed=0):
    """Neighbours lie at every distance round a ring, so no size of cluster is the natural one."""
    random = np.random.default_rng(seed)
    steps = np.ceil(documents ** random.random((documents, 15)) ** 2).astype(np.int64)
    return as_neighbors((np.arange(documents)[:, None] + steps) % documents, seed)


def ring(documents, seed=0):
    return graph_of(ring_lists(documents, seed))


def are_connected(graph, cluster):
    edges = graph.tocoo()
    inside = cluster[edges.row] == cluster[edges.col]
    _, pieces = connected_components(csr_array((inside, edges.coords), shape=graph.shape) > 0)
    return len(set(pieces[cluster >= 0])) == cluster.max() + 1


def is_nested(finer, coarser):
    return len(set(zip(finer, coarser, strict=True))) == len(set(finer))
