"""Letting new documents into neighbour lists and clusters that otherwise stay as they are."""

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array, ranks_within, row_numbers
from litatlas.methods.clustering.graph import best_columns
from litatlas.methods.search import Neighbors


def rows_holding(lists: Neighbors, keys: Array) -> Array:
    """Whether each list has one of the keys."""
    return (
        np.bincount(row_numbers(lists.offsets)[np.isin(lists.keys, keys)], minlength=len(lists.offsets) - 1)
        > 0
    )


def with_entrants(lists: Neighbors, entrants: Neighbors, k: int) -> tuple[Array, Neighbors]:
    """The rows whose best k gain one of their entrants, and those rows' new lists."""
    lengths, offered = np.diff(lists.offsets), np.diff(entrants.offsets) > 0
    to_beat = np.where(lengths == k, np.append(0, lists.scores)[lists.offsets[1:]], 0)
    hopeful = offered & (np.append(entrants.scores, 0)[entrants.offsets[:-1]] >= to_beat)

    rows = np.append(row_numbers(lists.offsets), row_numbers(entrants.offsets))
    keys, scores = np.append(lists.keys, entrants.keys), np.append(lists.scores, entrants.scores)
    order = np.flatnonzero(hopeful[rows])
    order = order[np.lexsort((keys[order], -scores[order], rows[order]))]
    order = order[ranks_within(rows[order]) < k]
    gained = np.unique(rows[order[order >= len(lists.keys)]])
    order = order[np.isin(rows[order], gained)]
    return gained, Neighbors(
        np.append(np.searchsorted(rows[order], gained), len(order)), keys[order], scores[order]
    )


def placed(was: Array, lists: Neighbors, clusters: Array, power: float) -> Array:
    """The cluster that each list is most tied to, as the place in `lists.keys` of one of its members, or -1.

    `clusters` has each neighbour's, and `was` each document's own before it was revised; -1 is none. A revised
    document stays where it was while it has any tie there.
    """
    known = np.flatnonzero(clusters >= 0)
    rows = row_numbers(lists.offsets)[known]
    ids, first, columns = np.unique(clusters[known], return_index=True, return_inverse=True)
    weights = np.where(clusters[known] == was[rows], np.inf, lists.scores[known].astype(np.float64) ** power)
    votes = csr_array((weights, (rows, columns)), shape=(len(was), len(ids)))
    return np.append(known[first], -1)[best_columns(votes, votes.data)]
