"""Targets packed into strips of sixteen that lie near one direction, and the join of queries with them.

A query meets a strip only if the strip's bound exceeds its k-th best score so far. Every score is summed in the
same order, so scores and ties do not depend on where a pair falls.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from litatlas.arrays import Array, ranks_within
from litatlas.jit import kernel
from litatlas.methods.dense.directions import across, nearest
from litatlas.methods.lanes import (
    LANES,
    add_scaled,
    aligned_zeros,
    at_least,
    bits,
    larger,
    load,
    lowest_bit,
    zeros,
)
from litatlas.methods.search import Neighbors
from litatlas.methods.topk import TopK, offer

_TOGETHER = 6  # queries whose scores with a strip stay in registers, on a CPU with sixteen of eight lanes too
_CHUNK = 2048  # queries that pass over a block together, and stay in the cache meanwhile
# In many dimensions, what two vectors that lie apart leave across a direction seldom has a higher cosine.
_FAR_COSINE = 0.5
_u = np.uint64  # unsigned indices spare Numba's check for negative ones


class Strips(NamedTuple):
    """One block. A strip that is not full ends in vectors of zeros."""

    vectors: Array  # float32 (strips, dimensions, LANES)
    keys: Array  # int64 (strips, LANES)
    directions: Array  # int64 (strips,)
    extents: (
        Array  # float32 (strips, 3): the least and the greatest part along its direction, the greatest across
    )

    @classmethod
    def of(cls, vectors: Array, keys: Array, directions: Array) -> Self:
        near = nearest(vectors, directions)
        along = np.einsum("nd,nd->n", vectors, directions[near])
        rest = across(vectors, along)
        order = np.lexsort((keys, -rest, near))
        near, along, rest = near[order], along[order], rest[order]
        lanes = ranks_within(near) % LANES
        starts = np.flatnonzero(lanes == 0)
        extents = np.column_stack(
            [np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts), rest[starts]]
        )
        # Long targets come first, to raise the scores that the others must reach.
        by_reach = np.argsort(-np.hypot(extents[:, 1], extents[:, 2]), kind="stable")
        strips = np.argsort(by_reach)[np.cumsum(lanes == 0) - 1]
        packed = cls(
            aligned_zeros(len(starts), vectors.shape[1], LANES),
            np.zeros((len(starts), LANES), np.int64),
            near[starts[by_reach]],
            extents[by_reach],
        )
        packed.vectors[strips, :, lanes], packed.keys[strips, lanes] = vectors[order], keys[order]
        return packed


class _Queries(NamedTuple):
    """Filled to whole LANES with at least one vector of zeros."""

    vectors: Array  # float32 (queries, dimensions)
    keys: Array  # int64 (queries,)
    along: Array  # float32 (directions, queries)
    across: Array  # float32 (directions, queries)
    to_reach: Array  # float32 (queries,): a compact copy of each k-th best score


def join(
    vectors: Array, keys: Array, blocks: Iterable[Strips], k: int, directions: Array, probes: int | None
) -> Neighbors:
    """With `probes`, a query's bounds are safe in only so many directions, its nearest, and lowered elsewhere."""
    # Queries that are alike meet the same strips.
    order, blanks = np.argsort(nearest(vectors, directions), kind="stable"), LANES - len(keys) % LANES
    vectors, keys = np.pad(vectors[order], [(0, blanks), (0, 0)]), np.pad(keys[order], (0, blanks))
    along = directions @ vectors.T
    rest = across(vectors, along)
    if probes is not None:
        rest[along < np.partition(along, -probes, axis=0)[-probes]] *= _FAR_COSINE
    queries = _Queries(vectors, keys.astype(np.int64), along, rest, aligned_zeros(len(keys)))
    best, asked = TopK.empty(len(keys), k), np.zeros(_CHUNK + _TOGETHER, np.uint32)
    for strips in blocks:
        for first in range(0, len(keys), _CHUNK):
            _join_chunk(queries, first, min(first + _CHUNK, len(keys)), strips, asked, best)
    places = np.argsort(order)
    return TopK(best.scores[places], best.keys[places]).neighbors()


@kernel(_nrt=False)
def _join_chunk(queries: _Queries, first: int, stop: int, strips: Strips, asked: Array, best: TopK) -> None:
    for strip in range(len(strips.keys)):
        row, count = strips.directions[strip] * len(queries.keys), 0
        least, greatest, rest = strips.extents[strip, 0], strips.extents[strip, 1], strips.extents[strip, 2]
        for at in range(first, stop, LANES):
            along = load(queries.along, row + at)
            bounds = add_scaled(larger(along * least, along * greatest), rest, load(queries.across, row + at))
            hopeful = bits(bounds > load(queries.to_reach, at))
            while hopeful:
                asked[_u(count)], hopeful = at + lowest_bit(hopeful), hopeful & (hopeful - 1)
                count += 1
        for blank in range(_TOGETHER):
            asked[_u(count + blank)] = len(queries.keys) - 1
        for at in range(0, count, _TOGETHER):
            _score(queries, asked, at, strips, strip, best)


@kernel(_nrt=False, forceinline=True)
def _score(queries: _Queries, asked: Array, at: int, strips: Strips, strip: int, best: TopK) -> None:
    """Offer the strip's targets to the six queries from `asked[at]` on."""
    vectors, dimensions = queries.vectors, queries.vectors.shape[1]
    rows = asked[at], asked[at + 1], asked[at + 2], asked[at + 3], asked[at + 4], asked[at + 5]
    a = b = c = d = e = f = zeros()
    for dimension in range(dimensions):
        targets = load(strips.vectors, (strip * dimensions + dimension) * LANES)
        a = add_scaled(a, vectors[rows[0], _u(dimension)], targets)
        b = add_scaled(b, vectors[rows[1], _u(dimension)], targets)
        c = add_scaled(c, vectors[rows[2], _u(dimension)], targets)
        d = add_scaled(d, vectors[rows[3], _u(dimension)], targets)
        e = add_scaled(e, vectors[rows[4], _u(dimension)], targets)
        f = add_scaled(f, vectors[rows[5], _u(dimension)], targets)
    _keep(queries, rows[0], a, strips, strip, best)
    _keep(queries, rows[1], b, strips, strip, best)
    _keep(queries, rows[2], c, strips, strip, best)
    _keep(queries, rows[3], d, strips, strip, best)
    _keep(queries, rows[4], e, strips, strip, best)
    _keep(queries, rows[5], f, strips, strip, best)


@kernel(_nrt=False, forceinline=True)
def _keep(queries: _Queries, query: np.uint32, scores: Any, strips: Strips, strip: int, best: TopK) -> None:
    passed = bits(scores > 0) & at_least(scores, queries.to_reach[query])
    while passed:
        lane, passed = lowest_bit(passed), passed & (passed - 1)
        if strips.keys[strip, lane] != queries.keys[query]:
            offer(best.scores, best.keys, np.int64(query), scores[lane], strips.keys[strip, lane])
            queries.to_reach[query] = best.scores[query, 0]
