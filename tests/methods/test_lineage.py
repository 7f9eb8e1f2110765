import numpy as np
import pytest

from litatlas.methods.lineage import Event, Overlaps, carry_over


def carried(before, after, next_id, gone=()):
    """The documents are tallied in two shards."""
    gone = np.array(gone, int)
    shards = (Overlaps.between(before[first::2], after[first::2], gone[first::2]) for first in (0, 1))
    return carry_over(Overlaps.plus(*shards), next_id)


def test_survival_split_merge_birth_and_end():
    groups = [
        (7, 0, 6),
        (7, 1, 4),
        (3, 2, 8),
        (5, 2, 4),
        (-1, 3, 5),
        (9, -1, 1),
    ]  # old id, new number, documents
    before, after = (
        np.repeat([group[side] for group in groups], [group[2] for group in groups]) for side in (0, 1)
    )
    lineage = carried(before, after, next_id=40, gone=[9, 9, 9])
    assert (lineage.ids.tolist(), lineage.next_id) == ([7, 40, 3, 41], 42)
    assert lineage.events == [
        Event("split", 40, 7, 4),
        Event("birth", 41, None, 5),
        Event("merge", 5, 3, 4),
        Event("end", 9, None, 4),
    ]


def test_a_first_clustering_keeps_its_numbers():
    after = np.array([1, 0, -1, 2])
    assert carried(np.full(4, -1), after, 0).ids.tolist() == [0, 1, 2]


def test_an_id_does_not_pass_to_a_cluster_that_barely_overlaps():
    lineage = carried(np.zeros(50, int), np.arange(50) // 5, 1)
    assert 0 not in lineage.ids


@pytest.mark.parametrize("seed", range(10))
def test_renumbering_changes_nothing_and_ids_are_never_reused(seed):
    random = np.random.default_rng(seed)
    before = random.permutation(np.arange(200) % 12) * 3
    same = random.permutation(12)[before // 3]
    assert (carried(before, same, 100).ids[same] == before).all()
    ids = carried(before, random.permutation(np.arange(200) % 30), 100).ids
    assert len(set(ids)) == 30
    assert all(id_ in before or id_ >= 100 for id_ in ids)
