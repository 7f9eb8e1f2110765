"""A hash table of millions of terms. Unlike Arrow's it can be kept and sent, and it reads memory ahead."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from litatlas.arrays import Array, Column
from litatlas.jit import kernel
from litatlas.methods.lanes import prefetch
from litatlas.text.hashing import text_buffers, text_hashes

_AHEAD = 32  # terms
_HALF = np.uint64(32)


class TermIndex(NamedTuple):
    terms: pa.StringArray
    slots: Array  # uint64: the high half of a term's hash, then its position + 1; 0 if empty

    @classmethod
    def of(cls, terms: Column) -> Self:
        return cls.with_firsts(terms)[0]

    @classmethod
    def with_firsts(cls, terms: Column) -> tuple[Self, Array]:
        """The index, and for each of `terms` the position at which it first stands."""
        whole = (terms.combine_chunks() if isinstance(terms, pa.ChunkedArray) else terms).cast(pa.string())
        index = cls(whole, np.zeros(1 << (len(whole) * 3 // 2).bit_length(), np.uint64))
        return index, index._look_up(whole, add=True)

    def positions(self, terms: pa.StringArray) -> Array:
        """int32, and -1 for a term that is not there."""
        return self._look_up(terms, add=False)

    def _look_up(self, terms: pa.StringArray, add: bool) -> Array:
        return _probe(text_hashes(terms), *text_buffers(terms), self.slots, *text_buffers(self.terms), add)


@kernel
def _probe(
    hashes: Array, starts: Array, letters: Array, slots: Array, known_starts: Array, known: Array, add: bool
) -> Array:
    found, last = np.full(len(hashes), -1, np.int32), np.uint64(len(slots) - 1)
    # The high bits choose the slot: the low ones may have chosen the task.
    homes = (hashes >> np.uint64(24)) & last
    for row in range(len(hashes)):
        # A lookup reads three places that are far apart, each found from the one before.
        if row + 3 * _AHEAD < len(hashes):
            prefetch(slots, homes[row + 3 * _AHEAD])
            prefetch(known_starts, np.uint32(slots[homes[row + 2 * _AHEAD]]))
            prefetch(known, known_starts[np.uint32(slots[homes[row + _AHEAD]])])
        slot, tag = homes[row], hashes[row] >> _HALF
        start, length = starts[row], starts[row + 1] - starts[row]
        while slots[slot] and found[row] < 0:
            other = np.int64(np.uint32(slots[slot])) - 1
            if slots[slot] >> _HALF == tag and known_starts[other + 1] - known_starts[other] == length:
                differences = 0
                for at in range(length):
                    differences |= letters[np.uint32(start + at)] ^ known[np.uint32(known_starts[other] + at)]
                found[row] = -1 if differences else other
            slot = (slot + np.uint64(1)) & last
        if add and found[row] < 0:
            slots[slot], found[row] = tag << _HALF | np.uint64(row + 1), row
    return found
