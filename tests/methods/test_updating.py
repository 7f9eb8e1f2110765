from itertools import pairwise

import numpy as np
import pytest

from litatlas.methods.search import Neighbors
from litatlas.methods.updating import placed, rows_holding, with_entrants


def as_neighbors(lists):
    entries = [entry for each in lists for entry in each]
    keys, scores = (
        np.array([key for _, key in entries], np.int64),
        np.float32([-score for score, _ in entries]),
    )
    return Neighbors(np.cumsum([0, *map(len, lists)]), keys, scores)


def as_lists(found):
    return [list(zip(-found.scores[a:b], found.keys[a:b], strict=True)) for a, b in pairwise(found.offsets)]


@pytest.mark.parametrize("seed", range(10))
def test_entrants_give_the_best_k_of_both_lists(seed):
    random = np.random.default_rng(seed)

    def some(parity):
        keys = 2 * random.choice(20, random.integers(4), replace=False) + parity
        return sorted((-float(random.integers(1, 4)), int(key)) for key in keys)

    old, entrants = [some(0) for _ in range(30)], [some(1) for _ in range(30)]
    expected = [sorted(first + second)[:3] for first, second in zip(old, entrants, strict=True)]
    rows, lists = with_entrants(as_neighbors(old), as_neighbors(entrants), 3)
    assert rows.tolist() == [row for row in range(30) if expected[row] != old[row]]
    assert as_lists(lists) == [expected[row] for row in rows]
    assert rows_holding(as_neighbors(old), [4, 6]).tolist() == [
        any(key in (4, 6) for _, key in each) for each in old
    ]


@pytest.mark.parametrize(("power", "summed"), [(1, 20), (4, 10)])
def test_placing(power, summed):
    clusters = np.array([10, 20, 20, -1])  # of the keys 0 to 3
    lists = as_neighbors(
        [
            [(-9, 1), (-1, 0)],  # revised, and still tied to its cluster
            [(-1, 1)],  # revised, and no longer
            [(-3, 0), (-2, 1), (-2, 2)],  # new: the sum decides
            [(-1, 3)],  # new, and tied only to a newcomer
            [],
        ]
    )
    members = placed(np.array([10, 10, -1, -1, 10]), lists, clusters[lists.keys], power)
    assert np.append(clusters[lists.keys], -1)[members].tolist() == [10, 20, summed, -1, -1]
