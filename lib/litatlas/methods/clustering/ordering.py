"""An order of nodes in which those that are closely tied stand together."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.clustering.graph import cluster_ties
from litatlas.methods.clustering.leiden import greedy_pieces, leiden_clusters


def leiden_ranks(graph: csr_array, sizes: Array, resolution: float, random: np.random.Generator) -> Array:
    """Each node's place, by Leiden's clusters and clusters of clusters, at ever lower resolutions."""
    resolutions = [resolution / 8**level for level in range(6)]
    return _nested_ranks(graph, sizes, resolutions, partial(leiden_clusters, random=random))


def rough_ranks(graph: csr_array, sizes: Array, resolution: float) -> Array:
    """The same from one greedy pass at each level, which is good enough for the processor's cache."""
    return _nested_ranks(graph, sizes, [resolution / 3**level for level in range(9)], greedy_pieces)


def _nested_ranks(
    graph: csr_array,
    sizes: Array,
    resolutions: Sequence[float],
    group: Callable[[csr_array, Array, float], Array],
) -> Array:
    levels = []
    for resolution in resolutions:
        levels.append(groups := group(graph, sizes, resolution))
        graph, sizes = cluster_ties(graph, groups), np.bincount(groups, sizes)
    ranks = np.arange(len(sizes))
    for groups in reversed(levels):
        ranks = ranks_of(np.argsort(ranks[groups], kind="stable"))
    return ranks


def ranks_of(order: Array) -> Array:
    """The inverse permutation."""
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return ranks
