import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array
from sklearn.metrics import adjusted_rand_score

from litatlas.methods.clustering import leiden, partition
from litatlas.methods.clustering.consensus import agreed_graph
from litatlas.methods.clustering.levels import levels_above
from litatlas.methods.clustering.partition import cluster_graph, least_size, target_size
from litatlas.methods.clustering.sizing import merge_small
from litatlas.settings.cluster import ClusterSettings
from tests.methods.clustering.graphs import are_connected, from_edges, is_nested, planted, ring
from tests.methods.clustering.potts import potts_objective

DEFAULTS = ClusterSettings()


def test_sizes_follow_the_corpus():
    corpora = [0, 30, 300, 60_000, 2_000_000]
    assert [target_size(documents, DEFAULTS) for documents in corpora] == [2, 8, 26, 77, 102]
    assert [least_size(documents, DEFAULTS) for documents in corpora] == [2, 2, 5, 15, 20]
    assert least_size(30, ClusterSettings(size=200)) == 25
    assert least_size(30, ClusterSettings(min_size=1)) == 1


def test_a_small_cluster_joins_its_densest_neighbour_and_an_island_none():
    # Node 2 is tied by 3 to 10 documents and by 2 to 5; 3 reaches a large cluster only through 2.
    graph = from_edges(6, [(2, 0, 3), (2, 1, 2), (3, 2, 1), (4, 5, 1)])
    merged = merge_small(graph, np.array([10.0, 5, 2, 1, 1, 1]), np.arange(6), least=4)
    assert merged.tolist() == [0, 1, 1, 1, -1, -1]


@pytest.mark.parametrize("consensus", [False, True])
@pytest.mark.parametrize("size", [10, 50, 200])
def test_clusters_meet_the_size_and_are_connected_and_ordered(size, consensus):
    graph = ring(3000)
    found = cluster_graph(graph, ClusterSettings(size=size), 0, consensus)
    sizes = np.bincount(found.cluster)
    assert found.size == pytest.approx((sizes**2).sum() / 3000)
    assert found.size == pytest.approx(size, rel=0.05)
    assert sizes.min() >= min(25, size // 5)
    assert np.all(np.diff(sizes) <= 0)
    assert found.notes == []
    assert are_connected(graph, found.cluster)


def test_a_graph_beyond_the_cache_is_renumbered_and_clustered_as_well(monkeypatch):
    order = np.random.default_rng(0).permutation(3010)
    graph = csr_array(block_diag([ring(3000), csr_array((10, 10))]))[order][:, order]
    plain = cluster_graph(graph, DEFAULTS, 0)
    for module in leiden, partition:
        monkeypatch.setattr(module, "CACHED_NODES", 100)
    found = cluster_graph(graph, DEFAULTS, 0)
    assert np.array_equal(found.cluster < 0, order >= 3000)
    assert are_connected(graph, found.cluster)
    ours, reference = (potts_objective(graph, each.cluster + 1, plain.resolution) for each in (found, plain))
    assert ours == pytest.approx(reference, rel=0.01)


def test_planted_groups_are_found():
    found = cluster_graph(planted(20, 40), ClusterSettings(size=40), 0)
    assert adjusted_rand_score(np.arange(800) // 40, found.cluster) == 1


def test_a_size_out_of_reach_gives_the_nearest_and_a_note():
    found = cluster_graph(planted(4, 30, stray=0), ClusterSettings(size=100), 0)
    assert found.size == 30
    assert found.notes == ["No resolution gave a cluster size of 100; the nearest was 30.0."]


def test_a_note_says_when_merging_made_the_clusters():
    star = from_edges(
        60, [(0, leaf, 1) for leaf in range(1, 60)] + [(leaf, leaf + 1, 1e-3) for leaf in range(1, 59)]
    )
    assert any("before merging" in note for note in cluster_graph(star, ClusterSettings(size=15), 0).notes)


def test_documents_without_neighbours_and_small_islands_are_unclustered():
    graph = csr_array(block_diag([csr_array((3, 3)), from_edges(2, [(0, 1, 1)]), planted(10, 30)]))
    found = cluster_graph(graph, ClusterSettings(size=30), 0)
    assert np.flatnonzero(found.cluster < 0).tolist() == [0, 1, 2, 3, 4]
    assert found.notes[0].startswith("2 documents are unclustered")


@pytest.mark.parametrize("consensus", [False, True])
@pytest.mark.parametrize("documents", [0, 1, 30])
def test_a_graph_without_edges(documents, consensus):
    found = cluster_graph(csr_array((documents, documents), dtype=np.float32), DEFAULTS, 0, consensus)
    assert [level.tolist() for level in found[:3]] == [[-1] * documents] * 3


def test_documents_that_are_all_alike_are_all_clustered():
    assert cluster_graph(csr_array(1 - np.eye(30)), DEFAULTS, 0, consensus=True).cluster.min() == 0


def test_the_seed_decides_the_result():
    first, again, other = (cluster_graph(ring(1000), DEFAULTS, seed).cluster for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_consensus_weakens_the_edges_that_runs_cut():
    graph = from_edges(4, [(0, 1, 2), (2, 3, 2), (1, 2, 0.2)])
    agreed = agreed_graph(graph, 0.5, 4, np.random.default_rng(0))
    expected = from_edges(4, [(0, 1, 2.1), (2, 3, 2.1), (1, 2, 0.01)])
    np.testing.assert_allclose(agreed.toarray(), expected.toarray(), rtol=1e-6)


@pytest.mark.parametrize(("documents", "size", "levels"), [(300, None, 1), (3000, None, 2), (6000, 15, 3)])
def test_levels_nest_and_the_top_can_be_surveyed(documents, size, levels):
    found = cluster_graph(ring(documents), ClusterSettings(size=size), 0)
    assert all(level.min() == 0 for level in found[:levels])
    assert all(level.max() == -1 for level in found[levels:3])
    assert is_nested(found.cluster, found.area)
    assert is_nested(found.area, found.field)
    top = np.bincount(found[levels - 1])
    assert 7 <= len(top) <= 25
    assert levels == 1 or top.min() >= documents / 42


@pytest.mark.parametrize("islands", [40, 400])
def test_unconnected_clusters_still_get_a_top_level_without_crumbs(islands):
    area, field = levels_above(csr_array((islands, islands)), np.full(islands, 10), 0)
    assert is_nested(area, field)
    clusters = np.bincount(field if islands == 400 else area)
    assert 7 <= len(clusters) <= 25
    assert clusters.min() >= islands / 42
