import numpy as np
import pytest
from scipy.sparse import csr_array

from litatlas.methods.clustering.graph import best_columns, cluster_ties, similarity_graph
from litatlas.methods.search import Neighbors
from litatlas.settings.cluster import ClusterSettings
from tests.methods.clustering.graphs import planted

KEYS = np.array([10, 20, 30, 40])
# 10 lists 20 and 30; 20 lists 10; 30 lists a key that is not among them; 40 lists nothing.
LISTS = Neighbors(np.array([0, 2, 3, 4, 4]), np.array([20, 30, 10, 99]), np.array([4, 3, 2, 9], np.float32))


@pytest.mark.parametrize(
    ("edges", "power", "by_strength", "to_20", "to_30"),
    [
        (15, 1, False, 4 / 7 + 1, 3 / 7),
        (1, 1, False, 1 + 1, 0),
        (15, 2, False, 16 / 25 + 1, 9 / 25),
        (15, 2, True, 5 * 16 / 25 + 2, 5 * 9 / 25),
    ],
)
def test_weights_worked_by_hand(edges, power, by_strength, to_20, to_30):
    graph = similarity_graph(KEYS, LISTS, ClusterSettings(edges=edges), power, by_strength)
    expected = np.zeros((4, 4))
    expected[0, 1:3] = to_20, to_30
    np.testing.assert_allclose(graph.toarray(), expected + expected.T, rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_scores_does_not_matter(scale):
    plain = similarity_graph(KEYS, LISTS, ClusterSettings(), 4)
    scaled = similarity_graph(KEYS, LISTS._replace(scores=LISTS.scores * scale), ClusterSettings(), 4)
    np.testing.assert_allclose(scaled.toarray(), plain.toarray(), rtol=1e-5)


def test_ties_are_the_matrix_product_without_its_diagonal():
    graph = planted(5, 20)
    labels = np.random.default_rng(0).choice([-1, 0, 1, 3, 4], 100)
    members = (labels[:, None] == np.arange(5)).astype(float)
    expected = members.T @ graph.toarray() @ members
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(cluster_ties(graph, labels).toarray(), expected, rtol=1e-5)
    wanted = np.arange(5) % 2 == 1
    np.testing.assert_allclose(
        cluster_ties(graph, labels, wanted).toarray(), expected * wanted[:, None], 1e-5
    )


def test_the_best_column_is_the_first_among_equals():
    matrix = csr_array(np.array([[0, 0, 0], [1, 2, 2], [0, 0, 0], [0, -3, -1], [0, 0, 0]]))
    assert best_columns(matrix, matrix.data).tolist() == [-1, 1, -1, 2, -1]
