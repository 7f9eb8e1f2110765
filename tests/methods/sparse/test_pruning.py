import numpy as np
import pytest
from scipy.sparse import csr_array

from litatlas.arrays import row_numbers
from litatlas.methods.search import CorpusStatistics, PrunedSearch
from litatlas.methods.sparse.pruning import Effort, Pruning
from litatlas.methods.sparse.search import SparseSearch, TellingSearch
from litatlas.methods.weights import Weights, bm25
from litatlas.settings.similarity import SimilaritySettings
from tests.methods.sparse.corpora import random_counts, statistics_of


def scores_by_pair(found):
    return dict(zip(zip(row_numbers(found.offsets), found.keys, strict=True), found.scores, strict=True))


def search_for(counts, **options):
    return TellingSearch(bm25, statistics_of(counts), SimilaritySettings(), **options)


def test_telling_terms_by_hand():
    targets = csr_array(np.float32([[4, 1, 3, 2], [0, 0, 0, 0], [0, 5, 0, 0], [2, 2, 2, 2]]))
    statistics = CorpusStatistics(1000, 3, np.array([50, 60, 70, 1]), None)
    pruning = Pruning.of(Weights(targets.sign(), targets), statistics, Effort(terms=2, margin=0.5))
    assert pruning.telling.toarray().tolist() == [[1, 0, 1, 0], [0, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 1]]
    assert pruning.shares_after(1000) == pytest.approx([0.35, 0.5, 0.5, 0.5])
    # Only the cell's other target has a term with the chance p(1 − p).
    assert pruning.noise[[0, 2]] == pytest.approx([4 * 0.05 * 0.95 + 3 * 0.07 * 0.93, 5 * 0.06 * 0.94])
    assert [pruning.most_cells(20, 100, seen) for seen in (0, 900)] == [84, 12]
    assert (pruning.shares_after(100) > pruning.shares_after(1000)).all()


def test_widening_misses_less_and_ends_exact():
    counts, keys = random_counts(4000, length=120), np.arange(4000)
    search = search_for(counts, effort=Effort(terms=40, margin=1, cells=1))
    blocks = [block for i in range(2) for block in search.pack(counts[i::2], keys[i::2])]
    plain = SparseSearch(bm25, search.statistics, search.settings)
    truth = scores_by_pair(plain.search(counts[:200], keys[:200], plain.pack(counts, keys), 20))

    recalls = []
    while isinstance(search, PrunedSearch):
        found = scores_by_pair(search.search(counts[:200], keys[:200], blocks, 20))
        shared = found.keys() & truth.keys()
        assert all(found[pair] == truth[pair] for pair in shared)
        recalls.append(len(shared) / len(truth))
        search = search.widened()
    assert recalls == sorted(recalls)
    assert recalls[0] < 0.9 < recalls[-1]
    assert scores_by_pair(search.search(counts[:200], keys[:200], blocks, 20)) == truth


@pytest.mark.parametrize("documents", [0, 1, 30, 3000])
def test_the_default_reaches_its_recall_whatever_the_order_of_rows(documents):
    counts, keys = random_counts(documents, length=120), np.arange(documents)
    search, order = search_for(counts), np.random.default_rng(0).permutation(documents)
    blocks = search.pack(counts, keys)
    found = scores_by_pair(search.search(counts[:200], keys[:200], blocks, 20))
    truth = scores_by_pair(search.exact().search(counts[:200], keys[:200], blocks, 20))
    assert len(found.keys() & truth.keys()) >= search.target_recall * len(truth)
    again = search.search(counts, keys, search.pack(counts[order], keys[order]), 20)
    assert {pair: score for pair, score in scores_by_pair(again).items() if pair[0] < 200} == found
