"""Each document's best-matching neuron by cosine, exactly, from the few patches of the map that can hold it.

A patch's ceiling has each term's greatest weight there, so a document's product with it bounds its cosine with
all of the patch's neurons. Adjacent neurons are alike, which makes the bound tight. Both sums are added in the
same order, so it holds under rounding too.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.lanes import (
    LANES,
    add_scaled,
    aligned_zeros,
    at_least,
    bits,
    greatest,
    larger,
    load,
    lowest_bit,
    zeros,
)

_EDGE = 8
_PATCH = _EDGE * _EDGE  # neurons: four values of LANES, which stay in registers
_u = np.uint64  # unsigned indices spare Numba's check for negative ones


class Patches(NamedTuple):
    """A map's weights in squares of 8 × 8 neurons. Places beyond its edges weigh nothing."""

    weights: Array  # float32 (patches, terms, 64)
    ceilings: Array  # float32 (groups, terms, LANES): of sixteen patches side by side
    neurons: Array  # int32 (patches, 64), rising; -1 beyond the edges

    @classmethod
    def of(cls, weights: Array, side: int) -> Self:
        """`weights` is (terms, side²), non-negative."""
        across = -(-side // _EDGE)
        numbers = np.full((across * _EDGE,) * 2, -1, np.int32)
        numbers[:side, :side] = np.arange(side * side).reshape(side, side)
        neurons = numbers.reshape(across, _EDGE, across, _EDGE).swapaxes(1, 2).reshape(-1, _PATCH)
        patches = cls(
            aligned_zeros(len(neurons), len(weights), _PATCH),
            aligned_zeros(-(-len(neurons) // LANES), len(weights), LANES),
            neurons,
        )
        _fill(patches, np.ascontiguousarray(weights))
        return patches


class Matches(NamedTuple):
    neurons: Array  # int32 (documents,); ties go to the lower neuron; -1 for a document with no terms
    cosines: Array  # float32 (documents,)


class _Rows(NamedTuple):
    starts: Array  # uint32 (documents + 1,)
    terms: Array  # uint32
    values: Array  # float32


def best_matches(rows: csr_array, patches: Patches) -> Matches:
    """`rows` is (documents, terms), non-negative. Rows and neurons are of unit length."""
    # In order of length, the CPU can predict where the loop over a document's terms ends.
    lengths = np.diff(rows.indptr)
    order = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
    ordered = rows[order]
    found = Matches(np.zeros(len(order), np.int32), np.zeros(len(order), np.float32))
    _match(
        _Rows(ordered.indptr.astype(np.uint32), ordered.indices.astype(np.uint32), ordered.data),
        patches,
        found,
    )
    matches = Matches(np.full(len(lengths), -1, np.int32), np.zeros(len(lengths), np.float32))
    matches.neurons[order], matches.cosines[order] = found
    return matches


@kernel
def _fill(patches: Patches, weights: Array) -> None:
    for term in range(len(weights)):
        for patch in range(len(patches.neurons)):
            ceiling = np.float32(0)
            for place in range(_PATCH):
                neuron = patches.neurons[patch, place]
                weight = weights[term, _u(neuron)] if neuron >= 0 else np.float32(0)
                patches.weights[patch, term, place], ceiling = weight, max(ceiling, weight)
            patches.ceilings[patch // LANES, term, patch % LANES] = ceiling


@kernel
def _match(rows: _Rows, patches: Patches, found: Matches) -> None:
    """First the patch with the highest bound, and then those whose bounds reach the best cosine so far."""
    documents, groups = len(found.neurons), len(patches.ceilings)
    firsts, highest = np.zeros(documents, np.int64), np.zeros(documents, np.float32)
    for group in range(groups):
        for document in range(documents):
            bounds = _bounds(rows, document, patches, group)
            if bits(bounds > highest[document]):
                highest[document] = greatest(bounds)
                firsts[document] = group * LANES + lowest_bit(bits(bounds == highest[document]))
    for document in range(documents):
        _try_patch(rows, document, patches, firsts[document], found)
    for group in range(groups):
        for document in range(documents):
            bounds = _bounds(rows, document, patches, group)
            hopeful = bits(bounds > 0) & at_least(bounds, found.cosines[document])
            while hopeful:
                patch, hopeful = group * LANES + lowest_bit(hopeful), hopeful & (hopeful - 1)
                if patch != firsts[document]:
                    _try_patch(rows, document, patches, patch, found)


@kernel(_nrt=False, forceinline=True)
def _bounds(rows: _Rows, document: int, patches: Patches, group: int) -> Any:
    sums, first = zeros(), group * patches.ceilings.shape[1]
    for cell in range(rows.starts[document], rows.starts[document + 1]):
        sums = add_scaled(sums, rows.values[cell], load(patches.ceilings, (first + rows.terms[cell]) * LANES))
    return sums


@kernel(_nrt=False, forceinline=True)
def _try_patch(rows: _Rows, document: int, patches: Patches, patch: int, found: Matches) -> None:
    a = b = c = d = zeros()
    weights, first = patches.weights, patch * patches.weights.shape[1]
    for cell in range(rows.starts[document], rows.starts[document + 1]):
        at, value = (first + rows.terms[cell]) * _PATCH, rows.values[cell]
        a = add_scaled(a, value, load(weights, at))
        b = add_scaled(b, value, load(weights, at + LANES))
        c = add_scaled(c, value, load(weights, at + 2 * LANES))
        d = add_scaled(d, value, load(weights, at + 3 * LANES))
    highest = larger(larger(a, b), larger(c, d))
    if at_least(highest, found.cosines[document]):
        best = greatest(highest)
        places = bits(a == best) | bits(b == best) << LANES
        places |= bits(c == best) << 2 * LANES | bits(d == best) << 3 * LANES
        neuron = patches.neurons[patch, lowest_bit(places)]
        if best > found.cosines[document] or neuron < found.neurons[document]:
            found.neurons[document], found.cosines[document] = neuron, best
