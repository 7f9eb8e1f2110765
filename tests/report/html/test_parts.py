import numpy as np
import pyarrow as pa
import pytest

from litatlas.keys import slots_of
from litatlas.report.html.papers import PART_PAPERS, Parts


@pytest.mark.parametrize(
    ("sizes", "loose"), [([], 1), ([3, 2], 0), ([40, 4960, 90_000, 7, 9999, 4999, 2], 23_000), ([5000], 0)]
)
def test_parts_stay_small_and_the_index_finds_every_paper(sizes, loose):
    numbers = np.arange(len(sizes))[::-1] * 3
    groups = np.repeat([*numbers, -1], [*sizes, loose])
    parts = Parts.of(pa.table({"number": numbers, "size": np.array(sizes, int)}), len(groups))
    part, index = parts.part_of(groups, slots_of(np.arange(len(groups)))), parts.for_page()
    assert np.bincount(part).max() <= 3 * PART_PAPERS
    assert part.max() < index["parts"] <= len(groups) // PART_PAPERS + 1
    for number, first, span in zip(index["groups"], index["first"], index["spans"], strict=True):
        assert set(part[groups == number]) <= set(range(first, first + span))
