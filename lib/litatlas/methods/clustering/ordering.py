"""An order of nodes in which those that are closely tied stand together."""

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.clustering.graph import cluster_ties
from litatlas.methods.clustering.leiden import leiden_iteration

_LEVELS, _STEP = 6, 8


def nested_ranks(graph: csr_array, sizes: Array, resolution: float, random: np.random.Generator) -> Array:
    """Each node's place, by Leiden's groups and groups of groups, at ever lower resolutions."""
    levels = [np.arange(len(sizes))]
    for level in range(_LEVELS):
        groups = leiden_iteration(graph, sizes, np.arange(len(sizes)), resolution / _STEP**level, random)
        graph, sizes = cluster_ties(graph, groups), np.bincount(groups, sizes)
        levels.append(groups[levels[-1]])
    return ranks_of(np.lexsort(levels))


def ranks_of(order: Array) -> Array:
    """The inverse permutation."""
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return ranks
