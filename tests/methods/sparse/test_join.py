import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, vstack

from litatlas.methods import weights
from litatlas.methods.sparse.index import BLOCK_TARGETS, FOR_OVERLAPS, FOR_PRODUCTS, pack
from litatlas.methods.sparse.join import join
from litatlas.methods.sparse.search import OverlapSearch, SparseSearch
from litatlas.settings.similarity import SimilaritySettings
from tests.methods.sparse.corpora import random_counts, statistics_of

SETTINGS = SimilaritySettings()
WEIGHTINGS = [weights.tfidf, weights.bm25, weights.bm25_ta, weights.bm25_mesh, weights.pmra]


def products(queries, targets):
    return (queries.astype(np.float64) @ targets.astype(np.float64).T).toarray()


def overlaps(queries, targets):
    dense = targets.toarray().astype(np.float64)
    return np.array([np.minimum(row, dense).sum(axis=1) for row in queries.toarray()])


def assert_best(found, scores, keys, k):
    """`scores` has a row for each of the first documents, and a column for every one."""
    assert len(found.offsets) == len(scores) + 1
    for query, row in enumerate(scores.astype(np.float32)):
        row[query] = 0
        best = np.lexsort((keys, -row))[: min(k, np.count_nonzero(row))]
        part = slice(*found.offsets[query : query + 2])
        assert found.keys[part].tolist() == keys[best].tolist()
        np.testing.assert_allclose(found.scores[part], row[best], rtol=1e-6)


def shuffled_keys(count):
    return np.random.default_rng(1).permutation(count) * (1 << 40) + 7


@pytest.mark.parametrize("weigh", WEIGHTINGS)
@pytest.mark.parametrize(("documents", "k"), [(0, 3), (1, 3), (30, 100), (1500, 1), (1500, 20), (1500, 300)])
def test_neighbours_are_those_of_the_full_product(weigh, documents, k):
    counts, keys = random_counts(documents), shuffled_keys(documents)
    search = SparseSearch(weigh, statistics_of(counts), SETTINGS)
    found = search.search(counts[:200], keys[:200], search.pack(counts, keys), k)
    queries, targets = weigh(counts, search.statistics, SETTINGS)
    assert_best(found, products(queries[:200], targets), keys, k)


@pytest.mark.parametrize("weigh", [weights.tfidf, weights.bm25_ta, weights.pmra])
def test_blocks_and_their_order_change_no_bit(weigh):
    counts, keys = random_counts(900), shuffled_keys(900)
    search = SparseSearch(weigh, statistics_of(counts), SETTINGS)
    whole = search.search(counts, keys, search.pack(counts, keys), 10)
    parts = np.split(np.random.default_rng(2).permutation(900), [1, 2, 66, 66, 580])
    blocks = [block for part in parts for block in search.pack(counts[part], keys[part])]
    for order in blocks, blocks[::-1]:
        for ours, expected in zip(search.search(counts, keys, iter(order), 10), whole, strict=True):
            np.testing.assert_array_equal(ours, expected)


@pytest.mark.parametrize("cell", [2, 3])
@pytest.mark.parametrize("weigh", [weights.tfidf, weights.pmra])
def test_targets_that_share_a_bound_are_all_found(weigh, cell):
    counts, keys = random_counts(1201), shuffled_keys(1201)
    queries, targets = weigh(counts, statistics_of(counts), SETTINGS)
    found = join(queries[:200], keys[:200], pack(targets, keys, FOR_PRODUCTS._replace(cell=cell)), 20)
    assert_best(found, products(queries[:200], targets), keys, 20)


def test_more_targets_than_fit_a_block():
    counts, keys = random_counts(2 * BLOCK_TARGETS, length=10), shuffled_keys(2 * BLOCK_TARGETS)
    queries, targets = weights.pmra(counts, statistics_of(counts), SETTINGS)
    blocks = pack(targets, keys)
    assert [len(block["keys"]) for block in blocks] == [BLOCK_TARGETS] * 2
    assert_best(join(queries[:30], keys[:30], blocks, 20), products(queries[:30], targets), keys, 20)


def test_ties_go_to_the_lower_key():
    rows, keys = csr_array(np.ones((700, 3), np.float32)), np.arange(700)[::-1]
    blocks = pack(rows[:600], keys[:600]) + pack(rows[600:], keys[600:])
    found = join(rows[-2:], keys[-2:], blocks, 3)
    assert found.keys.tolist() == [0, 2, 3, 1, 2, 3]
    assert found.scores.tolist() == [3] * 6


@pytest.mark.parametrize("weigh", WEIGHTINGS)
def test_documents_with_no_terms_or_very_many(weigh):
    odd = np.zeros((6, 3000), np.int32)
    odd[1], odd[2, :1500], odd[3, 5], odd[4, ::7] = 1, 2, 2_000_000, 300
    counts, keys = vstack([csr_array(odd), random_counts(800)], format="csr"), shuffled_keys(806)
    queries, targets = weigh(counts, statistics_of(counts), SETTINGS)
    found = join(queries[:40], keys[:40], pack(targets, keys), 20)
    assert_best(found, products(queries[:40], targets), keys, 20)


def test_a_block_does_not_grow_with_the_vocabulary():
    counts, keys = random_counts(100).astype(np.float32), np.arange(100)
    wide = csr_array((counts.data, counts.indices * 10_000, counts.indptr), shape=(100, 30_000_000))
    [block], [narrow] = pack(wide, keys), pack(counts, keys)
    assert [array.nbytes for array in block.values()] == [array.nbytes for array in narrow.values()]
    assert_best(join(wide, keys, [block], 5), products(counts, counts), keys, 5)


def test_mapped_blocks(tmp_path):
    rows, keys = random_counts(300).astype(np.float32), np.arange(300)
    [block] = pack(rows, keys)
    for name, array in block.items():
        np.save(tmp_path / name, array)
    mapped = {name: np.load(tmp_path / f"{name}.npy", mmap_mode="r") for name in block}
    assert_best(join(rows, keys, [mapped], 5), products(rows, rows), keys, 5)


def test_overlap_by_hand():
    rows = csr_array(np.float32([[0.5, 0.5, 0], [0.25, 0.125, 0.625], [0, 0, 1]]))
    search, keys = OverlapSearch(), np.array([10, 20, 30])
    found = search.search(rows, keys, search.pack(rows, keys), 2)
    assert found.offsets.tolist() == [0, 1, 3, 4]
    assert found.keys.tolist() == [20, 30, 10, 20]
    assert found.scores.tolist() == [0.375, 0.625, 0.375, 0.625]


@given(
    seed=st.integers(0, 1000),
    documents=st.integers(1, 700),
    terms=st.integers(1, 300),
    density=st.floats(0.005, 1),
    spread=st.sampled_from([0, 0.3, 1, 5]),
    k=st.integers(1, 30),
    overlap=st.booleans(),
)
def test_any_weights(seed, documents, terms, density, spread, k, overlap):
    rng, keys = np.random.default_rng(seed), shuffled_keys(documents)
    dense = rng.lognormal(0, spread, (documents, terms)) * rng.lognormal(0, spread, (documents, 1))
    rows = csr_array((dense * (rng.random(dense.shape) < density)).astype(np.float32))
    rows.data[::11] = 0
    layout = FOR_OVERLAPS if overlap else FOR_PRODUCTS
    blocks = [block for i in range(3) for block in pack(rows[i::3], keys[i::3], layout)]
    found = join(rows[:15], keys[:15], blocks, k, overlap=overlap)
    assert_best(found, (overlaps if overlap else products)(rows[:15], rows), keys, k)
