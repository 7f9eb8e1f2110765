"""The targets that a query's bounds let by."""

import numpy as np

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.lanes import LANES, load, lowest_bit
from litatlas.methods.sparse.bounds import Bounds
from litatlas.methods.sparse.index import Index
from litatlas.methods.sparse.simd import CHUNK, LINE, bytes_above, larger_bytes

_MARGIN = 1 - 1e-4  # covers all float32 rounding, so that a tie is never lost


@kernel(_nrt=False, forceinline=True)
def take_candidates(
    bounds: Bounds, index: Index, bar: float, most: int, query: int, pairs: Array, count: int
) -> int:
    """Append the targets that may reach `bar` units to `pairs[:count]`, once each. Returns the new count.

    Only the `most` cells with the highest bounds are taken.
    """
    found, size = _cells_reaching(bounds, index.scales, bar), index.cell[0]
    least, ties = _cut(bounds, index.scales, found, most) if found > most else (0, found)
    for cell in bounds.cells[:found]:
        level = _level(bounds, index.scales, cell)
        bounds.bytes[cell] = 0
        if level > least or (level == least and ties > 0):
            ties -= level == least
            for target in range(cell * size, min((cell + 1) * size, len(index.keys))):
                pairs[count, 0], pairs[count, 1] = query, target
                count += 1
    return count


@kernel(_nrt=False, forceinline=True)
def _cells_reaching(bounds: Bounds, scales: Array, bar: float) -> int:
    words, lines, lowered, count = bounds.words, CHUNK // LINE, np.float32(_MARGIN * bar), 0
    for first in range(0, len(scales), lines):
        most = load(words, first * LANES)
        for line in range(1, lines):
            most = larger_bytes(most, load(words, (first + line) * LANES))
        floor = np.uint8(min(lowered / scales[np.uint64(first)], np.float32(254)))
        if not bytes_above(most, floor):
            continue
        # Bit j is set if line j has a candidate: a branch for each line would be mispredicted.
        busy = 0
        for line in range(lines):
            busy |= (bytes_above(load(words, (first + line) * LANES), floor) != 0) << line
        while busy:
            line, busy = first + lowest_bit(busy), busy & (busy - 1)
            floor = np.uint8(min(lowered / scales[line], np.float32(254)))
            found = bytes_above(load(words, line * LANES), floor)
            while found:
                bounds.cells[count], found = line * LINE + lowest_bit(found), found & (found - 1)
                count += 1
    return count


@kernel(_nrt=False, forceinline=True)
def _level(bounds: Bounds, scales: Array, cell: int) -> int:
    byte = bounds.bytes[cell]
    return 255 if byte == 255 else int(byte * scales[cell // LINE] / scales[0])


@kernel(_nrt=False)
def _cut(bounds: Bounds, scales: Array, found: int, most: int) -> tuple[int, int]:
    """The level at which the highest `most` cells end, and how many of them have it."""
    bounds.tally[:] = 0
    for cell in bounds.cells[:found]:
        bounds.tally[_level(bounds, scales, cell)] += 1
    level = 255
    while bounds.tally[level] < most:
        level, most = level - 1, most - bounds.tally[level]
    return level, most
