"""An upper bound on one query's score with each target of a block, in a byte."""

from typing import NamedTuple, Self

import numpy as np

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.lanes import LANES, aligned_zeros, prefetch
from litatlas.methods.sparse.bitmaps import BitmapQueue, queue_bitmap, sum_bitmaps
from litatlas.methods.sparse.index import Index
from litatlas.methods.sparse.postings import PostingQueue, add_postings, queue_list
from litatlas.methods.sparse.queries import LOOKAHEAD, Queries, combine

# An estimate takes a frequent term's first level, and a little for those that repeat the term, to the nearest
# power of two: a bitmap is added once for each binary digit of its units.
_ROUGH_UNITS = 2 ** np.log2(1.15 * np.arange(256) + 0.5).round().clip(0, 7).astype(np.int64)


class Bounds(NamedTuple):
    """A target's score is at most its byte × the query's unit × its scale, unless the byte is 255."""

    bytes: Array  # uint8 (chunks · CHUNK,)
    words: Array  # uint32: the same memory
    cells: Array  # uint32 (chunks · CHUNK,): those that the bounds let by
    tally: Array  # int64 (256,): how many of them have each byte
    bitmaps: BitmapQueue
    postings: PostingQueue

    @classmethod
    def of(cls, index: Index) -> Self:
        words = aligned_zeros(len(index.scales) * LANES, dtype=np.uint32)
        queues = BitmapQueue.of(index.bitmaps), PostingQueue.of(index.postings, len(index.means))
        return cls(
            words.view(np.uint8), words, np.empty(4 * len(words), np.uint32), np.zeros(256, np.int64), *queues
        )


@kernel(_nrt=False, forceinline=True)
def bound_scores(queries: Queries, query: int, unit: float, index: Index, bounds: Bounds) -> None:
    directory, slots, per_unit = index.directory, queries.slots, 1 / unit
    starts, terms, weights = queries.telling
    bitmaps = pieces = lists = 0
    for entry in range(starts[query], starts[query + 1]):
        prefetch(slots, terms[entry + np.uint32(LOOKAHEAD)])
        prefetch(directory, 2 * slots[terms[entry + np.uint32(LOOKAHEAD // 2)]])
        slot, weight = slots[terms[entry]], np.float64(weights[entry])
        after = slot + np.uint32(1)
        if queries.rough and directory[slot, 1] < directory[after, 1]:
            bitmap = directory[slot, 1]
            units = _ROUGH_UNITS[np.uint64(min(weight * index.levels[bitmap] * per_unit, 255))]
            bitmaps = queue_bitmap(bounds.bitmaps, bitmaps, bitmap, units)
            continue
        units = 0
        for bitmap in range(directory[slot, 1], directory[after, 1]):
            # Rounding up the levels, and not their differences, errs by under a unit for the whole stack.
            reached = int(min(combine(weight, index.levels[bitmap], queries.overlap) * per_unit + 1, 255))
            bitmaps = queue_bitmap(bounds.bitmaps, bitmaps, bitmap, reached - units)
            units = reached
        factor, limit = float(weight * per_unit), 255.0
        if queries.overlap:
            factor, limit = per_unit, min(factor + 1, 255) - units
        start, stop = np.int64(directory[slot, 0]), np.int64(directory[after, 0])
        if limit >= 1:
            pieces = queue_list(bounds.postings, pieces, np.uint64(lists), start, stop, factor, limit)
            lists += bool(stop > start)
    if bitmaps:
        sum_bitmaps(bounds.bitmaps, bitmaps, bounds.words)
    else:
        for at in range(len(bounds.words)):
            bounds.words[at] = 0
    add_postings(bounds.postings, pieces, bounds.bytes)
