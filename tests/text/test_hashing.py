import numpy as np
import pyarrow as pa

from litatlas.keys import scramble
from litatlas.text.hashing import text_hashes


def test_hashes_are_those_published_for_fnv_1a_in_any_slice():
    published = scramble(np.array([0xCBF29CE484222325, 0xAF63DC4C8601EC8C, 0x85944171F73967E8], np.uint64))
    texts = pa.array(["before", "", "a", "foobar", "after"])
    np.testing.assert_array_equal(text_hashes(texts[1:4]), published)
    assert len(text_hashes(texts[:0])) == len(text_hashes(pa.array([], pa.string()))) == 0


def test_cited_ids_spread_evenly_over_many_tasks():
    loads = np.bincount(
        text_hashes(pa.array(f"cites:{pmid}" for pmid in range(200_000))).view(np.int64) % 670
    )
    assert loads.min() > 200
    assert loads.max() < 400
