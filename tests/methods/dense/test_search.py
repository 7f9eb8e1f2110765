import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from litatlas.methods.dense.search import DenseSearch, dense_search
from litatlas.methods.search import PrunedSearch
from litatlas.settings.lsa import LsaSettings


def lists(found):
    return [part.tolist() for part in np.split(found.keys, found.offsets[1:-1])]


def packed(search, vectors, keys, parts=1):
    return [
        block for first in range(parts) for block in search.pack(vectors[first::parts], keys[first::parts])
    ]


def self_join(search, vectors, keys, k, parts=1):
    return search.search(vectors, keys, iter(packed(search, vectors, keys, parts)), k)


def exact(vectors, cosine=False):
    return dense_search(vectors, len(vectors), LsaSettings(cosine=cosine), seed=0)


def recall(found, truth):
    return sum(len({*a} & {*b}) for a, b in zip(lists(found), lists(truth), strict=True)) / len(truth.keys)


@pytest.fixture(scope="module")
def clustered():
    """Vectors around 60 directions, with lengths as uneven as LSA's."""
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((60, 24))[rng.integers(60, size=4000)] + rng.normal(0, 0.7, (4000, 24))
    return (vectors * rng.lognormal(0, 0.3, (4000, 1))).astype(np.float32), rng.permutation(4000) * 3 + 1


def test_by_hand():
    vectors = np.array([[1, 0], [3, 4], [2, 0], [-1, 0], [0, 0], [2, 0]], np.float32)
    keys = np.array([10, 20, 60, 40, 50, 30])
    dot = self_join(exact(vectors), vectors, keys, 2)
    assert lists(dot) == [[20, 30], [30, 60], [20, 30], [], [], [20, 60]]
    assert dot.scores.tolist() == [3, 2, 6, 6, 6, 4, 6, 4]
    cosine = self_join(exact(vectors, cosine=True), vectors, keys, 3)
    assert lists(cosine)[0] == [30, 60, 20]
    np.testing.assert_allclose(cosine.scores[:3], [1, 1, 0.6])


@given(st.integers(1, 700), st.integers(0, 5), st.integers(1, 25), st.integers(1, 3), st.integers(0, 99))
def test_small_integers_with_many_ties_against_a_full_sort(documents, dimensions, k, parts, seed):
    rng = np.random.default_rng(seed)
    vectors, keys = (
        rng.integers(-2, 3, (documents, dimensions)).astype(np.float32),
        rng.permutation(documents),
    )
    scores = vectors @ vectors.T
    np.fill_diagonal(scores, 0)
    best = np.argsort(keys - scores * documents)[:, :k]
    expected = [keys[row[scores[query, row] > 0]].tolist() for query, row in enumerate(best)]
    assert lists(self_join(exact(vectors), vectors, keys, k, parts)) == expected


def test_cosine_against_scikit_learn(clustered):
    vectors, keys = clustered
    distances, _ = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors).kneighbors()
    found = self_join(exact(vectors, cosine=True), vectors, keys, 10)
    np.testing.assert_allclose(found.scores, 1 - distances.ravel(), atol=1e-5)


def test_copies_tie_exactly_wherever_they_fall_in_a_block():
    vectors = np.tile(np.random.default_rng(0).standard_normal(100, np.float32), (601, 1))
    found = self_join(exact(vectors), vectors, np.arange(601)[::-1], 3, parts=2)
    assert lists(found)[:-3] == [[0, 1, 2]] * 598
    assert len(set(found.scores)) == 1


def test_no_queries_and_no_targets(clustered):
    vectors, keys = clustered
    for search in exact(vectors), dense_search(vectors, 4000, LsaSettings(exact_up_to=0), seed=0):
        assert search.search(vectors[:0], keys[:0], search.pack(vectors, keys), 5).offsets.tolist() == [0]
        assert lists(search.search(vectors[:2], keys[:2], search.pack(vectors[:0], keys[:0]), 5)) == [[], []]


def test_the_search_is_pruned_only_above_the_limit(clustered):
    def prunes(sample, documents, **settings):
        return isinstance(dense_search(sample, documents, LsaSettings(**settings), seed=0), PrunedSearch)

    sample = clustered[0][:200]
    assert prunes(sample, 100_001)
    assert not prunes(sample[:0], 100_000)
    assert not prunes(sample, 100_001, recall=1)


@pytest.mark.parametrize("cosine", [False, True])
def test_a_pruned_search_finds_most_and_widens_to_the_exact_one(clustered, cosine):
    vectors, keys = clustered
    search = dense_search(vectors[:2000], 4000, LsaSettings(exact_up_to=0, cosine=cosine), seed=0)
    search = pickle.loads(pickle.dumps(search))
    blocks = packed(search, vectors, keys, parts=2)
    asked = vectors[-500:], keys[-500:]
    other = exact(vectors[:50], cosine)  # its directions differ, and its scores may not
    truth = other.search(*asked, other.pack(vectors, keys), 20)
    assert np.array_equal(search.exact().search(*asked, blocks, 20).scores, truth.scores)
    recalls = [recall(search.search(*asked, blocks, 20), truth)]
    while isinstance(search, PrunedSearch):
        search = search.widened()
        recalls.append(recall(search.search(*asked, blocks, 20), truth))
    assert 0.3 <= recalls[0] < recalls[-1] == 1
    assert recalls == sorted(recalls)


def test_bounds_hold_for_near_copies_that_lie_along_a_direction():
    # Here the part across is lost in rounding, and only the margin keeps the bound above the score.
    rng = np.random.default_rng(0)
    vectors = (rng.standard_normal(100) + rng.normal(0, 1e-4, (300, 100))).astype(np.float32)
    unbounded = DenseSearch(cosine=False, directions=np.zeros((1, 100), np.float32))
    found, truth = (
        self_join(search, vectors, np.arange(300), 5, 3) for search in (exact(vectors), unbounded)
    )
    assert lists(found) == lists(truth)


def test_the_order_of_rows_does_not_matter(clustered):
    vectors, keys = clustered
    results = []
    for order in np.arange(2000), np.random.default_rng(1).permutation(2000):
        search = dense_search(vectors[order], 2000, LsaSettings(exact_up_to=0), seed=0)
        found = self_join(search, vectors[order], keys[order], 10)
        results.append(dict(zip(keys[order], lists(found), strict=True)))
    assert results[0] == results[1]
