"""Areas and fields: clusters of clusters."""

import math

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.clustering.graph import cluster_ties
from litatlas.methods.clustering.sizing import by_falling_size, partition_at_size

_SURVEYABLE = 25  # groups that a reader takes in at a glance
_FEWEST_FOR_THREE_LEVELS = 200  # clusters
# The top level aims at this many equal groups. As groups are uneven, there come to be a few more.
_FEWEST_AT_TOP, _MOST_AT_TOP = 8, 14


def levels_above(ties: csr_array, sizes: Array, seed: int) -> tuple[Array, Array]:
    """Each cluster's area and field, given the ties between clusters and their numbers of documents.

    Levels fill from below: up to 25 clusters need no areas, and fewer than 200 no fields. An absent level
    is -1 throughout.
    """
    random, clusters, sizes = np.random.default_rng(seed), len(sizes), sizes.astype(np.float64)
    top_size = float(sizes.sum()) / min(max(math.sqrt(clusters), _FEWEST_AT_TOP), _MOST_AT_TOP)
    area, field = np.full((2, clusters), -1, np.int32)
    if clusters >= _FEWEST_FOR_THREE_LEVELS:
        # Halfway on a log scale, so that a field holds about as many areas as an area holds clusters.
        area_size = math.sqrt(top_size * (sizes @ sizes) / sizes.sum())
        area = _group(ties, sizes, area_size, area_size / 5, random)
        field = _top_level(cluster_ties(ties, area), np.bincount(area, sizes), top_size, random)[area]
    elif clusters > _SURVEYABLE:
        area = _top_level(ties, sizes, top_size, random)
    return area, field


def _top_level(ties: csr_array, sizes: Array, target: float, random: np.random.Generator) -> Array:
    while (groups := _group(ties, sizes, target, target / 3, random)).max() >= _SURVEYABLE:
        target *= 1.3
    return groups


def _group(ties: csr_array, sizes: Array, target: float, least: float, random: np.random.Generator) -> Array:
    """Group the finer level's clusters, so that every one is in a group."""
    groups = partition_at_size(ties, sizes, target, least, random).labels
    # Islands too small to stand alone share groups; the last of those, if small, joins the one before it.
    islands = np.flatnonzero(groups < 0)
    filled = np.cumsum(sizes[islands]) - sizes[islands]
    groups[islands] = groups.max() + 1 + filled // target
    last = groups == groups.max()
    if sizes[last].sum() < least and not last.all():
        groups[last] = groups[~last].max()
    return by_falling_size(groups, sizes)
