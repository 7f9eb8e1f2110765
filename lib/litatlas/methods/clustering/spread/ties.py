"""Some rows of a graph whose nodes go by their keys: a document's own, or for a group that of one member."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from litatlas.arrays import Array, list_column, list_offsets, list_values, locate, ranks_within, row_numbers
from litatlas.methods.clustering.graph import best_columns
from litatlas.methods.clustering.ordering import ranks_of
from litatlas.methods.search import Neighbors


class Ties(NamedTuple):
    keys: Array  # of the rows, rising
    sizes: Array  # documents in each row's node
    others: Array  # the keys of the columns, rising
    matrix: csr_array

    @classmethod
    def summed(cls, keys: Array, sizes: Array, lists: Neighbors) -> Ties:
        """Rows with the same key become one, and so do their ties to the same other key."""
        (keys, rows), (others, columns) = distinct(keys), distinct(lists.keys)
        entries = lists.scores, (np.repeat(rows, np.diff(lists.offsets)), columns)
        matrix = csr_array(entries, shape=(len(keys), len(others)))
        return cls(keys, np.bincount(rows, sizes).astype(np.int64), others, matrix)

    @classmethod
    def of_table(cls, table: pa.Table) -> Ties:
        return cls.summed(table["key"].to_numpy(), table["size"].to_numpy(), lists_of(table))

    def table(self) -> pa.Table:
        """The form in which rows travel."""
        offsets, others, weights = self.lists(self.others)
        lists = {"others": list_column(offsets, others), "weights": list_column(offsets, weights)}
        return pa.table({"key": self.keys, "size": self.sizes, **lists})

    def lists(self, others: Array) -> Neighbors:
        return Neighbors(self.matrix.indptr, others[self.matrix.indices], self.matrix.data)

    def grouped(self, groups: Array, other_groups: Array) -> Ties:
        """Given the group of each row and of each column. Ties inside a group are dropped."""
        ties = Ties.summed(groups, self.sizes, self.lists(other_groups))
        return ties._keeping(~ties.reach(ties.keys))

    def reach(self, keys: Array) -> Array:
        """Whether each tie leads to the key that is given for its row."""
        return self.matrix.indices == np.repeat(locate(self.others, keys), np.diff(self.matrix.indptr))

    def best(self, scores: Array, otherwise: Array) -> Array:
        """The key to which each row's best tie leads, the lowest among equals. `scores` has one for each tie."""
        columns = best_columns(self.matrix, scores)
        return np.where(columns < 0, otherwise, np.append(self.others, -1)[columns])

    def pruned(self, scores: Array, most: int) -> Ties:
        """Each row's `most` ties with the highest scores, which are positive."""
        rows = row_numbers(self.matrix.indptr)
        # Positive floats are in the order of their bits, so one sort of integers does for both keys.
        order = np.argsort(
            (rows.astype(np.int64) << 32) - scores.astype(np.float32).view(np.int32), kind="stable"
        )
        kept = np.zeros(len(rows), bool)
        kept[order[ranks_within(rows) < most]] = True
        return self._keeping(kept)

    def _keeping(self, kept: Array) -> Ties:
        matrix, places = self.matrix, np.flatnonzero(kept)
        parts = matrix.data[places], matrix.indices[places], np.searchsorted(places, matrix.indptr)
        return self._replace(matrix=csr_array(parts, shape=matrix.shape))


def lists_of(table: pa.Table) -> Neighbors:
    return Neighbors(
        list_offsets(table["others"]), list_values(table["others"]), list_values(table["weights"])
    )


def distinct(keys: Array) -> tuple[Array, Array]:
    """The distinct keys, rising, and each key's place among them. Hashing first leaves less to sort."""
    coded = pa.array(keys, pa.int64()).dictionary_encode()
    order = np.argsort(coded.dictionary.to_numpy())
    return coded.dictionary.to_numpy()[order], ranks_of(order)[coded.indices.to_numpy()]
