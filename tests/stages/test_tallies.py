from collections import Counter

import numpy as np
import pyarrow as pa

from litatlas.stages.tallies import counted, summed


def test_counts_add_up_however_often_they_are_merged(monkeypatch):
    monkeypatch.setattr("litatlas.stages.tallies._HELD_ROWS", 5)
    values = np.random.default_rng(0).choice(["a", "b", "c", "d", None], (30, 4))
    found = summed(counted(pa.table({"value": pa.array(part, pa.string())})) for part in values)
    assert dict(zip(*found.to_pydict().values(), strict=True)) == Counter(values.ravel())
