"""A vector as a part along a direction c and a part across it. Then q·d ≤ along(q)·along(d) + across(q)·across(d).

The bound holds for any direction, and is tight where d lies near it.
"""

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array, unit_vectors

_ITERATIONS = 8
_CHUNK = 4096  # rows that are compared with the directions at a time


def fit_directions(sample: Array, count: int, seed: int) -> Array:
    """Spherical k-means in which long vectors weigh more: float32 (count, dimensions), of length 1 or 0."""
    directions = unit_vectors(np.random.default_rng(seed).choice(sample, count, replace=False))
    ones, rows = np.ones(len(sample), np.float32), np.arange(len(sample))
    for _ in range(_ITERATIONS):
        members = csr_array((ones, (nearest(sample, directions), rows)), shape=(count, len(sample)))
        directions = unit_vectors(members @ sample)
    return directions


def nearest(vectors: Array, directions: Array) -> Array:
    """The number of each vector's nearest direction."""
    parts = np.split(vectors, range(_CHUNK, len(vectors), _CHUNK))
    return np.concatenate([(part @ directions.T).argmax(axis=1) for part in parts])


def across(vectors: Array, along: Array) -> Array:
    """The length of what is left of each vector, given its part `along` one direction, or a row for each.

    It is rounded up by enough to cover float32's errors in both parts and in a score.
    """
    margin = 8 * (vectors.shape[1] + 4) * np.finfo(np.float32).eps
    return np.sqrt(np.einsum("nd,nd->n", vectors, vectors) * (1 + margin) - np.square(along))
