import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.spatial.distance import pdist
from sklearn.preprocessing import normalize

from litatlas.methods.shards import LocalShards
from litatlas.methods.som.grid import Grid, dominant_terms
from litatlas.methods.som.matching import Patches, best_matches
from litatlas.methods.som.training import census, commonest_terms, map_rows, schedule, train
from tests.methods.checkpointing import MemoryCheckpoints


def random_rows(documents, terms, seed=0):
    return map_rows(random_array((documents, terms), density=0.15, rng=seed, format="csr"), np.arange(terms))


@pytest.mark.parametrize("side", [1, 7, 8, 9, 35])
@pytest.mark.parametrize("ordered", [False, True])
def test_best_matches_are_those_of_a_dense_product(side, ordered):
    rows = random_rows(300, 20)
    weights = normalize(np.random.default_rng(0).random((20, side * side), np.float32), axis=0)
    if ordered:  # bounds then rule most patches out
        weights = Grid(side, random_rows(side * side, 20, seed=1), 2.0).weights()
    cosines, empty = rows.toarray() @ weights.astype(float), np.diff(rows.indptr) == 0
    found = best_matches(rows, Patches.of(weights, side))
    assert empty.any()
    assert np.array_equal(found.neurons, np.where(empty, -1, cosines.argmax(axis=1)))
    np.testing.assert_allclose(found.cosines, cosines.max(axis=1), atol=1e-6)


def test_ties_go_to_the_lower_neuron_whichever_patch_comes_first():
    weights = np.zeros((2, 20, 20), np.float32)
    weights[0, [5, 2, 2, 9], [0, 18, 17, 9]] = 1
    found = best_matches(
        csr_array([[1, 0], [0, 1]], dtype=np.float32), Patches.of(weights.reshape(2, -1), 20)
    )
    assert found.neurons.tolist() == [2 * 20 + 17, 0]


def test_weights_by_hand():
    # Neuron 0 holds term 0 and neuron 3, diagonally across, term 1.
    sums = csr_array([[1, 0], [0, 0], [0, 0], [0, 1]], dtype=np.float32)
    expected = normalize([[1, 1, 1, np.exp(-1)], [np.exp(-1), 1, 1, 1]], axis=0)
    np.testing.assert_allclose(Grid(2, sums, 1.0).weights(), expected, rtol=1e-6)


def test_an_epoch_is_the_batch_rule_with_a_two_dimensional_gaussian():
    rows, side, sigma = random_rows(200, 70), 7, 1.3
    weights = normalize(np.random.default_rng(0).random((70, side * side), np.float32), axis=0)
    places = np.column_stack(np.divmod(np.arange(side * side), side))
    best = (rows @ weights).argmax(axis=1)
    pull = np.exp(-np.square(places[best, None] - places).sum(axis=2) / (2 * sigma**2))
    found = census(LocalShards([rows[:80], rows[80:]]), Patches.of(weights, side))
    np.testing.assert_allclose(
        Grid(side, found.sums, sigma).weights(), normalize(rows.T @ pull, axis=0), atol=1e-5
    )
    assert np.array_equal(found.hits, np.bincount(best, minlength=side * side))
    assert found.distance == pytest.approx(np.linalg.norm(rows - weights.T[best], axis=1).sum(), rel=1e-5)


def test_adjacent_neurons_come_to_hold_documents_that_lie_near_each_other():
    # Documents lie on a square, and use the terms that lie near them.
    places = np.random.default_rng(0).random((1500, 2)) * 11
    distances = np.linalg.norm(places[:, None] - np.argwhere(np.ones((12, 12))), axis=2)
    rows = map_rows(csr_array(distances < 3, dtype=np.int32), np.arange(144))
    grid = train(LocalShards([rows]), 144, 10, 20, 0, MemoryCheckpoints())
    on_map = np.column_stack(np.divmod(best_matches(rows, grid.patches()).neurons, 10))
    apart = pdist(places)
    assert apart[pdist(on_map) == 0].mean() < 0.8
    assert np.median(apart[pdist(on_map) == 1]) < 1.5  # any two are about 5.6 apart


@pytest.mark.parametrize("epochs", [1, 2, 5, 30])
def test_the_neighbourhood_shrinks_and_the_last_epoch_sees_every_document(epochs):
    plan = schedule(275, epochs)
    sigmas = [epoch.sigma for epoch in plan]
    assert len(plan) == epochs
    assert sigmas == sorted(sigmas, reverse=True)
    assert sigmas[0] == (137.5 if epochs > 1 else 0.5)
    assert plan[-1] == (slice(None), 0.5)


def test_the_map_sees_the_commonest_terms_at_unit_length():
    terms = commonest_terms(np.array([5, 2, 9, 5, 5]), 3)
    assert terms.tolist() == [0, 2, 3]
    rows = map_rows(csr_array([[3, 7, 4, 0, 0], [0, 1, 0, 0, 0]]), terms)
    np.testing.assert_allclose(rows.toarray(), [[0.6, 0.8, 0], [0, 0, 0]], rtol=1e-6)


@pytest.mark.parametrize("terms", [0, 2, 30])
def test_dominant_terms(terms):
    weights = np.random.default_rng(0).random((terms, 300), np.float32)
    found, values = dominant_terms(weights, 5)
    assert np.array_equal(found, np.argsort(-weights, axis=0)[:5].T)
    assert np.array_equal(values, -np.sort(-weights, axis=0)[:5].T)
