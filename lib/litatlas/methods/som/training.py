"""Batch training: each epoch is one round over the shards, which return sparse sums."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array, row_numbers
from litatlas.methods.checkpoints import Checkpoints
from litatlas.methods.shards import Shards
from litatlas.methods.som.grid import Grid, to_unit_length
from litatlas.methods.som.matching import Patches, best_matches
from litatlas.methods.weights import with_weights

# The last σ, at sides of 10 and 40. A wider one orders the map better and fits the documents worse, and a small
# map has no neurons to spare for order.
_SIDES, _LAST_SIGMAS = (10, 40), (0.42, 0.5)
_SETTLING_EPOCHS = 4
_ALL = slice(None)


class Epoch(NamedTuple):
    part: slice  # of each shard's rows
    sigma: float


class Census(NamedTuple):
    """Where the documents fall on a map."""

    sums: csr_array  # float32 (neurons, terms)
    hits: Array  # int64 (neurons,)
    distance: float  # the sum of ‖document − its best match‖


def commonest_terms(frequencies: Array, count: int) -> Array:
    """Their numbers, in rising order. Ties go to the lower number."""
    return np.sort(np.argsort(-frequencies, kind="stable")[:count])


def map_rows(counts: csr_array, terms: Array) -> csr_array:
    """What the map sees of documents: their counts of its terms, at unit length."""
    kept = counts[:, terms]
    rows = row_numbers(kept.indptr)
    lengths = np.sqrt(np.bincount(rows, np.square(kept.data, dtype=np.float64)))
    return with_weights(kept, kept.data / lengths[rows])


def train(shards: Shards, terms: int, side: int, epochs: int, seed: int, checkpoints: Checkpoints) -> Grid:
    """From random weights. The grid is saved after each epoch, and taken up from there."""
    name, shape, plan = f"grid-{side}", (side * side, terms), schedule(side, epochs)
    done, grid = 0, None
    if checkpoints.has(name):
        saved = checkpoints.load_arrays(name)
        done = int(saved["done"][0])
        grid = Grid(
            side, csr_array((saved["sums"], saved["terms"], saved["starts"]), shape), plan[done - 1].sigma
        )
    for epoch, (part, sigma) in enumerate(plan[done:], done + 1):
        sums = census(shards, grid.patches() if grid else _random_patches(terms, side, seed), part).sums
        grid = Grid(side, sums, sigma)
        state = {"done": np.array([epoch]), "sums": sums.data, "terms": sums.indices, "starts": sums.indptr}
        checkpoints.save_arrays(name, state)
    assert grid is not None
    return grid


def schedule(side: int, epochs: int) -> list[Epoch]:
    """σ shrinks geometrically from half the side, and then holds while the map settles on all documents.

    While it shrinks, the two halves of the corpus take turns. Documents are then matched to neurons that they
    had no part in; otherwise each one's rare terms would hold it to the neuron where it first fell.
    """
    last = float(np.interp(side, _SIDES, _LAST_SIGMAS))
    shrinking = max(epochs - _SETTLING_EPOCHS, epochs // 2)
    sigmas = np.geomspace(side / 2, last, shrinking).tolist()
    halves = [Epoch(slice(number % 2, None, 2), sigma) for number, sigma in enumerate(sigmas)]
    return halves + [Epoch(_ALL, last)] * (epochs - shrinking)


def census(shards: Shards, patches: Patches, part: slice = _ALL) -> Census:
    parts = shards.map(partial(_shard_census, part), patches)
    total = next(parts)
    for more in parts:
        total = Census(total.sums + more.sums, total.hits + more.hits, total.distance + more.distance)
    return total


def _random_patches(terms: int, side: int, seed: int) -> Patches:
    weights = np.random.default_rng(seed).random((terms, side * side), np.float32)
    return Patches.of(to_unit_length(weights), side)


def _shard_census(part: slice, _: int, shard: csr_array, patches: Patches) -> Census:
    rows = shard[part]
    neurons, cosines = best_matches(rows, patches)
    matched = np.flatnonzero(neurons >= 0).astype(np.int32)
    shape = patches.neurons.max() + 1, len(neurons)
    members = csr_array((np.ones(len(matched), np.float32), (neurons[matched], matched)), shape)
    distance = np.sqrt(np.maximum(2 - 2 * cosines[matched], 0)).sum(dtype=np.float64)
    sums = (members @ rows).sorted_indices()  # which the driver adds several times as fast
    return Census(sums, np.diff(members.indptr).astype(np.int64), float(distance))
