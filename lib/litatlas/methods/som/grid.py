"""A square map, held as the sparse sums of each neuron's documents, and the weights that follow from them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.som.matching import Patches

_WEIGHTS_AT_ONCE, _NEURONS_AT_ONCE = 1 << 18, 256
_LEAST_PULL = 1e-6  # products of anything less would be denormal, and many times slower


class Grid(NamedTuple):
    """Neuron `row · side + column` points along the sum of all documents, each weighed by a Gaussian of the
    distance to its best match. So `sums` and `sigma` are the whole model, at a small part of its dense size."""

    side: int
    sums: csr_array  # float32 (neurons, terms): of the documents that each neuron matched best
    sigma: float  # in neurons

    def weights(self) -> Array:
        """float32 (terms, neurons). A neuron has unit length, or is zero if no document is near it."""
        by_term, pull = self.sums.T.tocsr(), gaussian(self.side, self.sigma)
        weights = np.empty(by_term.shape, np.float32)
        # The Gaussian is separable: along rows and then along columns costs 2 · side a weight, not side².
        step = max(1, _WEIGHTS_AT_ONCE // self.side**2)
        for first in range(0, len(weights), step):
            part = slice(first, first + step)
            along_rows = by_term[part].toarray().reshape(-1, self.side) @ pull
            images = weights[part].reshape(-1, self.side, self.side)
            np.matmul(pull, along_rows.reshape(images.shape), out=images)
        return to_unit_length(weights)

    def patches(self) -> Patches:
        return Patches.of(self.weights(), self.side)


def gaussian(side: int, sigma: float) -> Array:
    """float32 (side, side): how strongly two places on one axis pull at each other."""
    distances = np.subtract.outer(np.arange(side), np.arange(side))
    pull = np.exp(-np.square(distances) / (2 * sigma**2))
    return np.where(pull < _LEAST_PULL, 0, pull).astype(np.float32)


def to_unit_length(weights: Array) -> Array:
    """Scale each neuron, in place."""
    lengths = np.sqrt(np.einsum("tn,tn->n", weights, weights))
    weights /= np.where(lengths > 0, lengths, 1)
    return weights


def dominant_terms(weights: Array, count: int) -> tuple[Array, Array]:
    """Each neuron's `count` heaviest terms and their weights, both (neurons, count), the heaviest first."""
    terms = np.empty((weights.shape[1], min(count, len(weights))), np.int32)
    for first in range(0, len(terms), _NEURONS_AT_ONCE):
        part = slice(first, first + _NEURONS_AT_ONCE)
        block = weights[:, part].T.copy()
        for rank in range(terms.shape[1]):
            terms[part, rank] = block.argmax(axis=1)
            np.put_along_axis(block, terms[part, rank, None], -1, axis=1)
    return terms, np.take_along_axis(weights.T, terms, axis=1)
