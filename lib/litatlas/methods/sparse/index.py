"""Pack targets into blocks: their exact rows, and a compact index that bounds their weights from above."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array, csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.lanes import LANES, aligned_zeros
from litatlas.methods.search import Block
from litatlas.methods.sparse.levels import fit_levels, fit_scales
from litatlas.methods.sparse.postings import TARGET_BITS, posting
from litatlas.methods.sparse.simd import CHUNK, LINE
from litatlas.methods.sparse.slots import Slots

BLOCK_TARGETS = 1 << TARGET_BITS
_LEAST_IN_BITMAP = 8


class Layout(NamedTuple):
    """A bitmap costs as much as a list that holds about 1 target in 200, and using any has a price of its own."""

    first_bitmap: float  # a term that this share of the cells have gets a bitmap
    next_bitmap: float  # and one more while this share of the cells lie above its last level
    scaled: bool
    cell: int = 1  # targets that share one bound: it is cheaper to compute, and looser


FOR_PRODUCTS = Layout(1 / 80, 1 / 150, scaled=True)
FOR_ESTIMATES = Layout(1 / 250, 1 / 80, scaled=True, cell=2)  # they read only a term's first bitmap
FOR_OVERLAPS = Layout(1 / 80, 1 / 150, scaled=False)  # no factor can be taken out of min(a, b)


class Index(NamedTuple):
    """A block's arrays. A term is known by its slot; one more slot, empty, stands for all others.

    Bitmaps and postings hold ratios: a weight over its target's scale. A frequent term has a stack of
    bitmaps with rising levels, each marking the targets whose ratio exceeds the level before. Postings hold
    what is left above the last level, which for a rare term is everything. Where consecutive targets share
    a cell, bitmaps and postings take the cell for one target that has the greatest of their ratios.
    """

    keys: Array  # int64 (targets,), by falling scale
    cell: Array  # int64 (1,): the targets in each cell
    scales: Array  # float32 (lines,): the largest in each LINE of cells, filled to whole chunks
    terms: Array  # int32 (slots,), sorted
    slots: Array  # uint32 (slots + 1,): that of each term, then the empty one
    means: Array  # float32 (slots + 1,): each term's mean weight
    directory: Array  # uint32 (slots + 2, 2): each term's first posting and first bitmap
    postings: Array  # uint32, with LANES to spare
    levels: Array  # float32 (bitmaps,)
    bitmaps: Array  # uint32 (bitmaps + 1, words), the last blank. A chunk's target 64j + i is bit j of byte i
    row_starts: Array  # uint32 (targets + 1,)
    row_slots: Array  # uint32
    row_weights: Array  # float32

    @classmethod
    def of(cls, block: Block) -> Self:
        """Read-only views, mapped or not, so that Numba compiles for one kind of array."""
        views = {name: np.asarray(array).view() for name, array in block.items()}
        for view in views.values():
            view.flags.writeable = False
        return cls(**views)


def pack(targets: csr_array, keys: Array, layout: Layout = FOR_PRODUCTS) -> list[Block]:
    """Blocks of equal size, each an even sample of the targets."""
    order = np.argsort(keys)
    blocks = -(-len(keys) // (BLOCK_TARGETS * layout.cell))
    parts = (order[first::blocks] for first in range(blocks))
    return [_index(targets[part], keys[part], layout)._asdict() for part in parts]


def _index(rows: csr_array, keys: Array, layout: Layout) -> Index:
    rows.sum_duplicates()
    rows.eliminate_zeros()
    terms, by_term = slots = Slots.of(rows)
    rows = slots.renumbered(rows)
    frequencies = np.bincount(rows.indices)
    means = (np.bincount(rows.indices, rows.data) / frequencies).astype(np.float32)
    cells = -(-len(keys) // layout.cell)
    frequent = np.flatnonzero(frequencies >= max(layout.first_bitmap * cells, _LEAST_IN_BITMAP))
    scales = np.ones(len(keys), np.float32)
    if layout.scaled and len(frequent):
        scales = fit_scales(rows[:, frequent], means[frequent])
        order = np.argsort(-scales, kind="stable")
        rows, keys, scales = rows[order], keys[order], scales[order]
    ratios = rows.tocsc()
    ratios.data /= scales.take(ratios.indices)
    if layout.cell > 1:
        parts = _greatest_in_cells(ratios.indptr, ratios.indices, ratios.data, layout.cell)
        ratios = csc_array(parts, shape=(cells, len(terms)))

    stacks = fit_levels(ratios, frequent, max(layout.next_bitmap * cells, _LEAST_IN_BITMAP))
    levels, heights = stacks[stacks > 0], np.zeros(len(terms) + 2, np.int64)
    heights[frequent + 1] = (stacks > 0).sum(axis=1)
    directory = np.zeros((len(terms) + 2, 2), np.uint32)
    directory[:, 1] = np.cumsum(heights)
    bitmaps = aligned_zeros(len(levels) + 1, -(-cells // CHUNK) * LANES, dtype=np.uint32)
    postings = _fill(ratios.indptr, ratios.indices, ratios.data, levels, directory, bitmaps.view(np.uint8))
    return Index(
        keys=keys.astype(np.int64),
        cell=np.array([layout.cell]),
        scales=np.pad(scales[:: layout.cell], (0, -cells % CHUNK), "edge")[::LINE].copy(),
        terms=terms,
        slots=np.append(by_term[terms], len(terms)).astype(np.uint32),
        means=np.append(means, np.float32(0)),
        directory=directory,
        postings=postings.copy(),
        levels=levels,
        bitmaps=bitmaps,
        row_starts=rows.indptr.astype(np.uint32),
        row_slots=rows.indices.astype(np.uint32),
        row_weights=rows.data,
    )


@kernel
def _greatest_in_cells(starts: Array, targets: Array, ratios: Array, cell: int) -> tuple[Array, Array, Array]:
    """The CSC arrays of each cell's greatest ratios, written over those of the targets."""
    end = start = 0
    for slot in range(len(starts) - 1):
        last = -1
        for at in range(start, starts[slot + 1]):
            number, ratio = targets[at] // cell, ratios[at]
            if number == last:
                ratios[end - 1] = max(ratios[end - 1], ratio)
            else:
                targets[end], ratios[end], last = number, ratio, number
                end += 1
        start, starts[slot + 1] = starts[slot + 1], end
    return ratios[:end], targets[:end], starts


@kernel
def _fill(
    starts: Array, targets: Array, ratios: Array, levels: Array, directory: Array, bitmaps: Array
) -> Array:
    """From the ratios in CSC form: set the bitmaps' bits and the directory's postings, and return those."""
    postings, count = np.zeros(len(ratios) + LANES, np.uint32), 0
    for slot in range(len(starts) - 1):
        entries = range(np.uint64(starts[slot]), np.uint64(starts[slot + 1]))
        covered = np.float32(0)
        for bitmap in range(directory[slot, 1], directory[slot + 1, 1]):
            for at in entries:
                target = np.uint32(targets[at])
                byte, bit = target // CHUNK * LINE + target % LINE, target % CHUNK // LINE
                bitmaps[bitmap, byte] |= (ratios[at] > covered) << bit
            covered = levels[bitmap]
        for at in entries:
            postings[count] = posting(ratios[at] - covered, targets[at])
            count += ratios[at] > covered
        directory[slot + 1, 0] = count
    directory[-1, 0], postings[count] = count, 0
    return postings[: count + LANES]
