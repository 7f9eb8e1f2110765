import random

import numpy as np
import pytest
from scipy.sparse import triu

from litatlas.methods.clustering.leiden import leiden_iteration
from tests.methods.clustering.graphs import are_connected, from_edges, ring
from tests.methods.clustering.potts import potts_objective

TRIANGLES = from_edges(6, [(0, 1, 1), (0, 2, 1), (1, 2, 1), (3, 4, 1), (3, 5, 1), (4, 5, 1), (2, 3, 0.9)])


def iterate(graph, resolution, times, sizes=None, labels=None):
    nodes, draws = graph.shape[0], np.random.default_rng(0)
    sizes = np.ones(nodes) if sizes is None else sizes
    labels = np.arange(nodes) if labels is None else labels
    return [labels := leiden_iteration(graph, sizes, labels, resolution, draws) for _ in range(times)]


def test_objective_worked_by_hand():
    assert potts_objective(TRIANGLES, np.array([0, 0, 0, 1, 1, 1]), 0.5) == pytest.approx(6 - 0.5 * 6)
    assert potts_objective(TRIANGLES, np.zeros(6, int), 0.5) == pytest.approx(6.9 - 0.5 * 15)


@pytest.mark.parametrize(("resolution", "clusters"), [(0.09, 1), (0.11, 2), (1.1, 6)])
@pytest.mark.parametrize("start", [np.arange(6), np.zeros(6, int)])
def test_two_triangles_part_at_the_density_between_them(resolution, clusters, start):
    """An edge of 0.9 joins 9 pairs: a density of 0.1."""
    assert iterate(TRIANGLES, resolution, 3, labels=start)[-1].max() + 1 == clusters


def test_a_node_counts_for_all_its_documents():
    pair = from_edges(2, [(0, 1, 1)])
    assert iterate(pair, 0.1, 1, np.array([3.0, 3.0]))[0].tolist() == [0, 0]
    assert iterate(pair, 0.1, 1, np.array([3.0, 4.0]))[0].tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_from_any_start_the_objective_rises_and_clusters_are_connected(seed):
    graph, start = ring(400, seed), np.random.default_rng(seed).integers(10, size=400)
    steps = iterate(graph, 0.01, 4, labels=start)
    assert np.all(np.diff([potts_objective(graph, labels, 0.01) for labels in [start, *steps]]) > -1e-4)
    assert all(are_connected(graph, labels) for labels in steps)


def test_as_good_as_igraph():
    igraph = pytest.importorskip("igraph")
    graph = ring(3000)
    edges = triu(graph).tocoo()
    random.seed(0)
    theirs = igraph.Graph(3000, np.column_stack(edges.coords)).community_leiden(
        "CPM", weights=edges.data.tolist(), resolution=0.005, n_iterations=4
    )
    reference = potts_objective(graph, np.array(theirs.membership), 0.005)
    assert potts_objective(graph, iterate(graph, 0.005, 4)[-1], 0.005) > 0.995 * reference
