"""Which terms pick a query's candidates in a pruned search, and which estimates make a candidate."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array, row_numbers
from litatlas.methods.search import CorpusStatistics
from litatlas.methods.sparse.index import FOR_ESTIMATES
from litatlas.methods.weights import Weights, with_weights

_GROWTH = 0.3  # the k-th best score rises with the number of targets by about this power


class Effort(NamedTuple):
    terms: int = 200  # of a query, that pick its candidates
    margin: float = 0.8  # a candidate may fall this far short of what those terms should give it
    cells: int = 4  # that may be scored in a block, for each target that is expected to enter the list

    def raised(self) -> Effort:
        return Effort(self.terms + self.terms // 4 + 1, 0.88 * self.margin, 2 * self.cells)


class Pruning(NamedTuple):
    telling: csr_array  # the queries' weights, on their most telling terms only
    shares: Array  # float64 (queries,): the part of the k-th best score that a candidate needs on those
    noise: Array  # float64 (queries,): what the other target of a cell is expected to add to an estimate
    cells: int
    documents: int

    @classmethod
    def of(cls, weights: Weights, statistics: CorpusStatistics, effort: Effort) -> Self:
        """Keep the terms that add most to a query's score with itself, and any that tie with the last."""
        own = weights.queries.multiply(weights.targets).tocsr()
        # One sort ranks every row: floats that are not negative sort as their bits do.
        rows = row_numbers(own.indptr)
        ranks = rows.astype(np.int64) << 32 | own.data.view(np.uint32)
        last_kept = np.maximum(own.indptr[1:] - effort.terms, own.indptr[:-1])
        kept = with_weights(own, own.data * (ranks >= np.sort(ranks)[last_kept[rows]]))

        part, whole = (scores @ np.ones(own.shape[1]) for scores in (kept, own))
        shares = effort.margin * np.divide(part, whole, out=np.ones(len(whole)), where=whole > 0)
        absent = 1 - statistics.frequencies / max(statistics.documents, 1)
        noise = kept @ (absent - absent**FOR_ESTIMATES.cell)
        telling = weights.queries.multiply(kept.sign()).tocsr()
        return cls(telling, shares, noise, effort.cells, statistics.documents)

    def shares_after(self, targets: int) -> Array:
        """Blocks are random samples, so most of what enters a list early would leave it again: ask more."""
        return self.shares * max(self.documents / targets, 1) ** _GROWTH

    def most_cells(self, k: int, targets: int, seen: int) -> int:
        """In a block of `targets`. A query with only weak matches would otherwise let thousands by."""
        return int(self.cells * (k * targets / (seen + targets) + 1))
