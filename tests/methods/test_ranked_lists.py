import numpy as np
import pytest

from litatlas.methods.ranked_lists import ranked_neighbors


def test_ranks_are_counted_anew_without_repeats_or_the_article_itself():
    rows, neighbors, ranks = np.array([(0, 70, 9), (0, 5, 3), (0, 50, 2), (0, 5, 11), (2, 50, 1)]).T
    found = ranked_neighbors(np.array([50, 60, 70]), rows, neighbors, ranks, k=20)
    assert (found.offsets.tolist(), found.keys.tolist()) == ([0, 2, 2, 3], [5, 70, 50])
    assert found.scores == pytest.approx([1, 0.98, 1])
