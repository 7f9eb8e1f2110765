import numpy as np
import pytest
from scipy.sparse import csr_array

from litatlas.methods.clustering.partition import cluster_graph
from litatlas.methods.clustering.spread.partition import part_count
from litatlas.methods.clustering.spread.ties import Ties
from litatlas.methods.search import Neighbors
from litatlas.settings.cluster import ClusterSettings
from tests.methods.checkpointing import MemoryCheckpoints
from tests.methods.clustering.graphs import are_connected, as_neighbors, graph_of, is_nested, ring_lists
from tests.methods.clustering.in_turn import cluster_in_turn
from tests.methods.clustering.potts import potts_objective

SMALL = ClusterSettings(size=20, task_edges=4000)


def spread(lists, settings=SMALL, **options):
    return cluster_in_turn(np.arange(len(lists.offsets) - 1), lists, settings, 0, **options)


def test_parts_follow_the_edges_and_leave_room_for_clusters():
    counts = [part_count(documents, ClusterSettings()) for documents in (0, 2_153_769, 2_700_000, 40_000_000)]
    assert counts == [1, 1, 5, 60]
    assert part_count(3200, SMALL) == 10


def test_grouping_and_pruning_worked_by_hand():
    lists = Neighbors(np.array([0, 3, 5, 6]), np.array([7, 9, 8, 5, 9, 5]), np.float32([1, 2, 4, 1, 3, 2]))
    ties = Ties.summed(np.array([5, 7, 9]), np.array([1, 2, 4]), lists)
    groups = ties.grouped(np.array([5, 5, 9]), np.array([5, 5, 8, 9]))
    assert (groups.keys.tolist(), groups.sizes.tolist(), groups.others.tolist()) == (
        [5, 9],
        [3, 4],
        [5, 8, 9],
    )
    assert groups.matrix.toarray().tolist() == [[0, 4, 5], [2, 0, 0]]
    assert groups.pruned(groups.matrix.data, 1).matrix.toarray().tolist() == [[0, 0, 5], [2, 0, 0]]


@pytest.mark.parametrize("consensus", [False, True])
def test_it_keeps_the_promises_of_one_task_and_no_file_holds_much_of_the_graph(consensus):
    lists, files = ring_lists(4000), MemoryCheckpoints()
    graph, found = graph_of(lists), spread(lists, consensus=consensus, files=files)
    sizes = np.bincount(found.cluster)
    assert found.size == pytest.approx((sizes**2).sum() / 4000)
    assert found.size == pytest.approx(20, rel=0.05)
    assert sizes.min() >= 4
    assert np.all(np.diff(sizes) <= 0)
    assert found.notes == []
    assert are_connected(graph, found.cluster)
    assert found.field.min() == 0
    assert is_nested(found.cluster, found.area)
    assert is_nested(found.area, found.field)

    resolution = cluster_graph(graph, SMALL, 0).resolution
    direct = cluster_graph(graph, SMALL, 0, consensus)
    ours, reference = (potts_objective(graph, each.cluster, resolution) for each in (found, direct))
    assert ours > 0.98 * reference
    assert max(len(array) for file in files.files.values() for array in file.values()) < graph.nnz / 8


def test_documents_without_neighbours_and_small_islands_are_unclustered():
    ring = ring_lists(1000)  # then 1000 and 1001 list each other, and three more list nothing
    offsets = np.append(ring.offsets, 15_000 + np.array([1, 2, 2, 2, 2]))
    lists = Neighbors(offsets, np.append(ring.keys, [1001, 1000]), np.append(ring.scores, [1, 1]))
    found = spread(lists)
    assert np.flatnonzero(found.cluster < 0).tolist() == [1000, 1001, 1002, 1003, 1004]
    assert found.notes[0].startswith("2 documents are unclustered")
    lenient = spread(lists, SMALL.model_copy(update={"min_size": 1}))
    assert np.flatnonzero(lenient.cluster < 0).tolist() == [1002, 1003, 1004]


def test_a_graph_without_edges():
    found = spread(Neighbors(np.zeros(1001, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32)))
    assert np.all(np.array(found[:3]) == -1)


def test_the_followers_of_a_hub_overfill_no_region_and_are_all_clustered():
    lists, files = as_neighbors(np.zeros((2000, 1), np.int64)), MemoryCheckpoints()
    found = spread(lists, files=files)
    assert max(len(file["keys"]) for name, file in files.files.items() if name.startswith("regions")) < 700
    assert found.cluster.min() == 0
    assert are_connected(csr_array(graph_of(lists)), found.cluster)
