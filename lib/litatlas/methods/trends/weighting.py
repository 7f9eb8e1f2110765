"""From counts to unit tf-idf rows, over the terms that entropy selects.

One count matrix serves every analysis. Its first columns are not terms but marks: a row has a 1 in column a
if the document belongs to analysis a.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from litatlas.arrays import Array, locate
from litatlas.jit import kernel


def with_marks(counts: csr_array, marks: Array) -> csr_array:
    """Put the (documents, analyses) flags before the counts, in each row's entries too."""
    return hstack([csr_array(marks, dtype=np.int32), counts], format="csr")


def term_sums(counts: csr_array) -> Array:
    """Each column's df, Σ n and Σ n·log n, as (3, columns). They add up over shards."""
    n, width = counts.data.astype(np.float64), counts.shape[1]
    return np.array(
        [np.bincount(counts.indices, weights, width) for weights in (None, n, n * np.log(n))], float
    )


def entropy(sums: Array, documents: int) -> Array:
    """H = −Σ f·log f / log N, with f a term's counts normalised over documents. 0 for an absent term."""
    frequencies, total, weighted = sums
    total = np.maximum(total, 1)
    nats = np.where(frequencies > 1, np.log(total) - weighted / total, 0)
    return (nats / np.log(max(documents, 2))).round(12)  # rounded, so that ties are ties in any sharding


class Weighting(NamedTuple):
    """One analysis's fit of the terms."""

    columns: Array  # int32 (p,): the chosen columns of the count matrix, rising
    idf: Array  # float32 (p,)

    def unit_rows(self, counts: csr_array, mark: int) -> tuple[Array, csr_array]:
        """The rows that bear `mark` and hold a chosen term: their numbers, and y/‖y‖ for y = n·idf."""
        places, idf = np.zeros(counts.shape[1], np.int32), np.zeros(counts.shape[1], np.float32)
        places[self.columns], idf[self.columns] = np.arange(len(self.columns)), self.idf
        parts = (
            np.require(part, np.int32, ["C", "W"]) for part in (counts.indptr, counts.indices, counts.data)
        )
        # NumPy asks for huge pages, which Numba does not: far fewer faults on first writing these.
        y, columns = np.empty(counts.nnz + 1, np.float32), np.empty(counts.nnz + 1, np.int32)
        rows, *unit = _unit_rows(*parts, mark, places, idf, y, columns)
        return rows, csr_array(tuple(unit), shape=(len(rows), len(self.columns)))

    def capped_by(self, other: Weighting) -> Weighting:
        """These terms, each at the lower of its two idfs."""
        places = locate(other.columns, self.columns)
        return self._replace(idf=np.where(places >= 0, np.minimum(self.idf, other.idf[places]), self.idf))


def weigh(columns: Array, frequencies: Array, documents: int) -> Weighting:
    """idf = log(N/df) for the given columns. Those in every document or none weigh nothing, and go."""
    columns = np.sort(columns[(frequencies[columns] > 0) & (frequencies[columns] < documents)])
    return Weighting(columns.astype(np.int32), np.log(documents / frequencies[columns]).astype(np.float32))


@kernel
def _unit_rows(
    indptr: Array, indices: Array, n: Array, mark: int, places: Array, idf: Array, y: Array, columns: Array
) -> tuple[Array, ...]:
    rows, starts = np.empty(len(indptr), np.int32), np.zeros(len(indptr), np.int32)
    kept = 0
    for row in range(len(indptr) - 1):
        first, last = indptr[row], indptr[row + 1]
        while first < last and indices[first] < mark:
            first += 1
        if first == last or indices[first] != mark:
            continue
        start = end = np.uint64(starts[kept])
        squares = np.float32(0)
        for entry in range(np.uint64(first), np.uint64(last)):
            column = np.uint32(indices[entry])
            weight = np.float32(n[entry]) * idf[column]
            # Always written, and kept only if chosen: a branch here could not be predicted.
            y[end], columns[end] = weight, places[column]
            end += np.uint64(weight > 0)
            squares += weight * weight
        if end > start:
            scale = np.float32(1) / np.sqrt(squares)
            for entry in range(start, end):
                y[entry] *= scale
            rows[kept], starts[kept + 1] = row, end
            kept += 1
    return rows[:kept], y[: starts[kept]], columns[: starts[kept]], starts[: kept + 1]
