import pickle

import numpy as np
import pyarrow as pa
import pytest

from litatlas.text import term_index
from litatlas.text.term_index import TermIndex


def words(count, seed):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list("abé "), random.integers(6))) for _ in range(count)]


@pytest.mark.parametrize("colliding", [False, True])
@pytest.mark.parametrize("count", [0, 1, 2, 500])
def test_positions_are_those_of_a_list(count, colliding, monkeypatch):
    if colliding:
        monkeypatch.setattr(
            term_index, "text_hashes", lambda texts: np.full(len(texts), 2**64 - 1, np.uint64)
        )
    known, asked = words(count, 0), words(300, 1)
    index, firsts = TermIndex.with_firsts(pa.array(["cut off", *known])[1:])
    assert firsts.tolist() == [known.index(word) for word in known]
    positions = pickle.loads(pickle.dumps(index)).positions(pa.array(asked))
    assert positions.tolist() == [known.index(word) if word in known else -1 for word in asked]
