"""The Generalized Hebbian Algorithm (Sanger's rule) in mini-batches, with shards averaged after each round."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.lsa.core import Core, gram_product
from litatlas.methods.shards import Shards

# Mini-batches per shard, round by round. Small batches travel fast, and large ones settle the noise. A round
# of one batch is the rule on the whole corpus, so averaging shards that drift apart leaves no bias.
SCHEDULE = (1,) + (8,) * 6 + (4,) * 6 + (2,) * 6 + (1,) * 11
TRAVELLING_SHARDS = 8  # take part in the rounds of several batches: more would travel no faster
SPARE_OUTPUTS = 12  # they pick up a direction that the random start all but missed
LEAST_BATCH = 2048  # documents
RATE = 1.25  # η·Σy². On a whole corpus 1 is the power method, and from 2 the rule diverges


class _Round(NamedTuple):
    vectors: Array  # Wᵀ, float32 (core terms, dimensions)
    variances: Array  # each output's mean y² in the round before
    positions: Array
    batches: int
    seed: tuple[int, int]


def hebbian_vectors(shards: Shards, core: Core, dimensions: int, seed: int) -> Array:
    """Orthonormal float32 columns, (core terms, dimensions)."""
    shape = len(core.masses), min(dimensions + SPARE_OUTPUTS, len(core.masses))
    start = np.random.default_rng(seed).standard_normal(shape, np.float32)
    vectors = _orthonormal(start * np.sqrt(core.masses)[:, None])
    variances: Array = np.zeros(shape[1], np.float32)
    for number, batches in enumerate(SCHEDULE):
        shared = _Round(vectors, variances, core.positions, batches, (seed, number))
        learners = shards.first(TRAVELLING_SHARDS) if batches > 1 else shards
        documents, total, squares = 0, np.zeros_like(vectors), np.zeros_like(variances)
        for rows, learned, shard_squares in learners.map(_learn, shared):
            documents += rows
            total += rows * learned
            squares += shard_squares
        # The rule is slow to swap two outputs that settled in the wrong order.
        order = np.argsort(-squares, kind="stable")
        vectors, variances = _orthonormal(total[:, order]), squares[order] / documents
    return vectors[:, :dimensions]


def sanger_step(vectors: Array, hebbian: Array, expected: Array) -> tuple[Array, Array]:
    """W += η·(Σ y·xᵀ − lower(Σ y·yᵀ)·W), transposed, given `hebbian` = Σ x·yᵀ. Also returns Σy².

    Each output's η is about 1/Σy², so weak outputs learn as fast as strong ones. It is less while the output
    overlaps with earlier ones, and where a batch falls short of the `expected` Σy².
    """
    outputs = np.triu(vectors.T @ hebbian)
    scales = np.maximum(np.linalg.norm(outputs, axis=0), expected)
    rates = RATE / np.where(scales > 0, scales, 1)
    moved = vectors + (hebbian - vectors @ outputs) * rates
    # The rule tends to unit length by itself, but steps this long would overshoot it.
    return moved / np.sqrt(np.einsum("td,td->d", moved, moved)), outputs.diagonal()


def _learn(number: int, matrix: csr_array, shared: _Round) -> tuple[int, Array, Array]:
    """One pass over a shard: its number of rows, where the rule took the vectors, and Σy²."""
    vectors, squares = shared.vectors, np.zeros_like(shared.variances)
    order = np.random.default_rng([*shared.seed, number]).permutation(matrix.shape[0])
    for rows in np.array_split(order, np.clip(len(order) // LEAST_BATCH, 1, shared.batches)):
        hebbian = gram_product(matrix[np.sort(rows)], vectors, shared.positions, shared.positions)
        vectors, batch_squares = sanger_step(vectors, hebbian, shared.variances * len(rows))
        squares += batch_squares
    return len(order), vectors, squares


def _orthonormal(vectors: Array) -> Array:
    return np.ascontiguousarray(qr(vectors, mode="economic", check_finite=False)[0])
