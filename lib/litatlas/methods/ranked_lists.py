"""Scores for PubMed's related-article lists, which give only an order."""

import numpy as np

from litatlas.arrays import Array, ranks_within
from litatlas.methods.search import Neighbors

LAST_RANK = 50


def ranked_neighbors(keys: Array, rows: Array, neighbors: Array, ranks: Array, k: int) -> Neighbors:
    """s = 0.02 · (51 − rank), with ranks counted anew, without repeats and the article itself.

    `rows` index `keys`, and `neighbors` are keys. The lists are already limited to the corpus.
    """
    others = np.flatnonzero(keys[rows] != neighbors)
    order = others[np.lexsort((neighbors[others], ranks[others], rows[others]))]
    _, neighbor = np.unique(neighbors[order], return_inverse=True)
    _, firsts = np.unique(neighbor * len(keys) + rows[order], return_index=True)
    order = order[np.sort(firsts)]
    rank = 1 + ranks_within(rows[order])
    kept = rank <= min(k, LAST_RANK)
    offsets = np.searchsorted(rows[order[kept]], np.arange(len(keys) + 1))
    scores = (0.02 * (LAST_RANK + 1 - rank[kept])).astype(np.float32)
    return Neighbors(offsets, neighbors[order[kept]], scores)
