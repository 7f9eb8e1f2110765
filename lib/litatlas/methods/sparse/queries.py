"""A shard of queries, in the form that the kernels read."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel

LOOKAHEAD = 48  # entries beyond a query's own that may be read, to fetch their terms early


class Rows(NamedTuple):
    """CSR arrays. Unsigned, since Numba's check for a negative index is costly."""

    starts: Array  # uint32 (queries + 1,)
    terms: Array  # uint32: places in `Queries.slots`
    weights: Array  # float32

    @classmethod
    def of(cls, rows: csr_array) -> Self:
        rows.sum_duplicates()  # it also sorts: with the frequent terms first, branches are predictable
        terms = np.pad(rows.indices.astype(np.uint32), (0, LOOKAHEAD))
        return cls(rows.indptr.astype(np.uint32), terms, rows.data)


class Queries(NamedTuple):
    """As one block sees them. An exact search picks candidates by the `whole` rows, with shares of 1 and no noise."""

    keys: Array  # int64 (queries,)
    whole: Rows  # for scores
    telling: Rows  # for picking candidates
    shares: Array  # float64 (queries,): the part of the score to reach that makes a target a candidate
    noise: Array  # float64 (queries,): what a cell's other targets add to an estimate, on average
    most: int  # cells that one look at the bounds may let by
    slots: Array  # uint32 (the queries' distinct terms,): each one's slot in the block
    overlap: bool  # a score is Σ min(a, b), not Σ a·b
    rough: bool  # estimates will do for bounds


@kernel
def combine(first: float, second: float, overlap: bool) -> float:
    return min(first, second) if overlap else first * second
