"""A batch's terms, in reading order (`Tokens`) or counted (`TermCounts`), and what can be done to each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, hstack

from litatlas.arrays import Array, Column
from litatlas.jit import kernel
from litatlas.text.term_index import TermIndex

BREAK = -1  # in `Tokens.ids`: punctuation or a dropped word stood here, so no phrase runs across it


class TermCounts(NamedTuple):
    terms: pa.StringArray  # distinct, in any order
    matrix: csr_array  # int32 (documents, terms), with no duplicate entries; rows need not be sorted

    def onto(self, vocabulary: Column | TermIndex) -> csr_array:
        """The counts with one column for each term of `vocabulary`, rows sorted. Other terms go."""
        index = vocabulary if isinstance(vocabulary, TermIndex) else TermIndex.of(vocabulary)
        matrix = merge_columns(self.matrix, index.positions(self.terms), len(index.terms))
        return matrix.tocsc().tocsr()  # two counting sorts are quicker than sorting every row


class Tokens(NamedTuple):
    """Document d reads `terms[ids[offsets[d]:offsets[d + 1]]]`, with `BREAK`s between its runs of words."""

    terms: pa.StringArray  # distinct, in any order
    ids: Array  # int32 (tokens,)
    offsets: Array  # int64 (documents + 1,)

    def renamed(self, names: pa.Array) -> Tokens:
        """Give term i the name `names[i]`. Terms of one name merge, and those named null become breaks."""
        terms, new_ids = distinct(names)
        return Tokens(terms, np.append(new_ids, np.int32(BREAK))[self.ids], self.offsets)

    def counted(self, names: pa.Array | None = None) -> TermCounts:
        """The counts. With `names`, those of `self.renamed(names)`, in one pass."""
        terms, new_ids = (self.terms, np.arange(len(self.terms))) if names is None else distinct(names)
        return TermCounts(terms, _tally(len(terms), new_ids, self.offsets, self.ids, np.empty(0, np.int32)))


def distinct(names: Column) -> tuple[pa.StringArray, Array]:
    """The distinct names, and each name's position among them (int32; `BREAK` for null)."""
    whole = names.combine_chunks() if isinstance(names, pa.ChunkedArray) else names
    encoded = whole.cast(pa.string()).dictionary_encode()
    return encoded.dictionary, encoded.indices.fill_null(BREAK).to_numpy().copy()


def side_by_side(parts: Sequence[TermCounts]) -> TermCounts:
    """Counts of the same documents as one. No two parts may have a term in common."""
    terms = pa.concat_arrays([part.terms for part in parts])
    return TermCounts(terms, hstack([part.matrix for part in parts], "csr"))


def merge_columns(counts: csr_array, new_ids: Array, width: int) -> csr_array:
    """Add column i into column `new_ids[i]`, or drop it if that is `BREAK`. Rows come out unsorted."""
    return _tally(width, new_ids, counts.indptr, counts.indices, counts.data)


def _tally(width: int, new_ids: Array, offsets: Array, ids: Array, weights: Array) -> csr_array:
    # Column 0 takes the dropped terms, and the last place of `columns` is where a BREAK finds it.
    columns = np.append(new_ids + 1, 0).astype(np.uint32)
    ids, weights = (np.require(array, np.int32, ["C", "W"]) for array in (ids, weights))
    parts = _count_rows(offsets.astype(np.int64), ids, weights, columns, width)
    return csr_array(parts, shape=(len(offsets) - 1, width))


@kernel
def _count_rows(offsets: Array, ids: Array, weights: Array, columns: Array, width: int) -> tuple[Array, ...]:
    """CSR parts of each row's sum of `weights` (ones, if empty) for each of `columns[ids] - 1`."""
    counts, indices = np.empty(len(ids), np.int32), np.empty(len(ids) + 1, np.int32)
    indptr = np.zeros(len(offsets), np.int32)
    totals = np.zeros(width + 1, np.int32)
    for row in range(len(offsets) - 1):
        end = np.int64(indptr[row])
        totals[0] = 1  # so that a dropped term is never new
        for token in range(offsets[row], offsets[row + 1]):
            column = columns[ids[token]]
            # Always written, and kept only if new: a branch here could not be predicted.
            indices[end] = column - 1
            end += totals[column] == 0
            totals[column] += weights[token] if len(weights) else 1
        for entry in range(indptr[row], end):
            counts[entry] = totals[indices[entry] + 1]
            totals[indices[entry] + 1] = 0
        indptr[row + 1] = end
    return counts[: indptr[-1]], indices[: indptr[-1]], indptr
