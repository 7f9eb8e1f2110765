"""The sparse top-20 join beside similaripy and sparse_dot_topn, and `hybrid`'s pruned search beside BM25.

One thread each, on the same float32 weights. A figure is what one document costs in a join of the corpus
with itself: the time for a sample of queries over their number, plus the time to index over the corpus's size.

Ours packs and searches random shards, as the similarity stage does. The peers keep the corpus's own order and
get runs of consecutive queries, which suits their caches. Each is tried in several ways and the quickest is
shown. What a peer spends on a call with one query counts as indexing, and merging its chunks is not charged.
Every peer's neighbours and scores are checked against ours.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import similaripy
from scipy.sparse import csr_array, csr_matrix, hstack, vstack
from sparse_dot_topn import sp_matmul_topn

from benchmarks.corpus import counts, hybrid_counts, real_documents, scaled
from benchmarks.harness import outcome, print_table, timed, verdict
from litatlas.arrays import row_numbers
from litatlas.methods import weights
from litatlas.methods.hybrid import hybrid
from litatlas.methods.search import Neighbors, Search
from litatlas.methods.sparse.index import pack
from litatlas.methods.sparse.join import join
from litatlas.methods.sparse.search import SparseSearch, TellingSearch
from litatlas.settings.similarity import SimilaritySettings

K, SHARD, LARGE = 20, 60_000, 500_000
SETTINGS = SimilaritySettings()
# Field, weighting, target, our queries, the peers' queries, and similaripy's block sizes (0 is its default).
# Without small blocks it is slower by a third on the long lists of tf-idf and PMRA.
METHODS = {
    "bm25_ta": ("ta", weights.bm25_ta, 4, SHARD, 5000, (None, 0, 32_768, 131_072)),
    "tfidf_ta": ("ta", weights.tfidf, 10, 15_000, 500, (16_384, 65_536)),
    "pmra": ("pmra", weights.pmra, 10, 15_000, 500, (16_384, 65_536)),
}
TOPN_CHUNK = 65_536  # from 32,768 to 131,072 it is level; unchunked, it is slower


def random_shards(documents: int) -> list[np.ndarray]:
    return np.array_split(np.random.default_rng(0).permutation(documents), -(-documents // SHARD))


def by_similaripy(queries: csr_matrix, columns: csr_matrix, block_size: int | None) -> csr_matrix:
    return similaripy.dot_product(
        queries, columns, K + 1, verbose=False, num_threads=1, block_size=block_size
    )


def by_topn(queries: csr_matrix, columns: csr_matrix) -> csr_matrix:
    return sp_matmul_topn(queries, columns, K + 1, n_threads=1)


def time_peer(peer: Callable, queries: csr_array, targets: csr_array, chunk: int) -> tuple[float, csr_array]:
    queries, seconds, found = csr_matrix(queries), 0.0, []
    for start in range(0, targets.shape[0], chunk):
        transposing, columns = timed(csr_matrix(targets[start : start + chunk]).T.tocsr)
        preparing, _ = timed(partial(peer, queries[:1], columns))
        searching, best = timed(partial(peer, queries, columns))
        seconds += (transposing + preparing) / targets.shape[0] + (searching - preparing) / queries.shape[0]
        found.append(best)
    return seconds, csr_array(hstack(found))


def check(ours: Neighbors, theirs: csr_array, sample: np.ndarray) -> None:
    """The same scores, and the same neighbours but for ties. The peers add in float32."""
    for query, own_key in enumerate(sample):
        row, part = slice(*theirs.indptr[query : query + 2]), slice(*ours.offsets[query : query + 2])
        keys, scores = theirs.indices[row], theirs.data[row]
        others = np.sort(scores[(keys != own_key) & (scores > 0)])[::-1][:K]
        np.testing.assert_allclose(ours.scores[part], others, rtol=1e-5)
        clear = ours.scores[part] > (1 + 1e-5) * others.min(initial=np.inf)
        assert np.isin(ours.keys[part][clear], keys).all()


def beside_peers(documents: int | None) -> Iterator[list]:
    for name, (field, weigh, target, our_count, their_count, block_sizes) in METHODS.items():
        matrix, statistics = counts(field, documents)
        size = statistics.documents
        parts = [
            weigh(matrix[start : start + SHARD], statistics, SETTINGS) for start in range(0, size, SHARD)
        ]
        queries, targets = (vstack(side, format="csr") for side in zip(*parts, strict=True))
        del matrix, parts

        shards = random_shards(size)
        keys = shards[0][:our_count]
        join(queries[keys[:9]], keys[:9], pack(targets[keys], keys), K)  # compile
        packed = [timed(partial(pack, targets[shard], shard)) for shard in shards]
        blocks = [block for _, some in packed for block in some]
        searching, _ = timed(partial(join, queries[keys], keys, blocks, K))
        ours = searching / len(keys) + sum(seconds for seconds, _ in packed) / size

        sample = (np.arange(20)[:, None] * (size // 20) + np.arange(their_count // 20)).ravel()
        expected = join(queries[sample], sample, blocks, K)
        del packed, blocks
        trials = [(partial(by_similaripy, block_size=block), size) for block in block_sizes]
        times = []
        for peer, chunk in [*trials, (by_topn, TOPN_CHUNK)]:
            seconds, found = time_peer(peer, queries[sample], targets, chunk)
            check(expected, found, sample)
            times.append(seconds)
        gain = verdict(min(times) / ours, target if size >= LARGE else None)
        yield [name, described(size, documents), ours * 1e6, min(times[:-1]) * 1e6, times[-1] * 1e6, gain]


def time_search(search: Search, matrix: csr_array, count: int) -> tuple[float, list, np.ndarray]:
    """Seconds a document, from counts to neighbours; the blocks; and the queries' keys."""
    shards = random_shards(matrix.shape[0])
    packed = [timed(partial(search.pack, matrix[shard], shard)) for shard in shards]
    blocks, keys = [block for _, some in packed for block in some], shards[0][:count]
    searching, _ = timed(partial(search.search, matrix[keys], keys, blocks, K))
    return searching / len(keys) + sum(seconds for seconds, _ in packed) / matrix.shape[0], blocks, keys


def pruned(sizes: list[int | None]) -> Iterator[list]:
    table = real_documents()
    keywords = pa.nulls(len(table), pa.list_(pa.string()))
    real, real_statistics = hybrid_counts(table.append_column("keywords", keywords))
    for documents in sizes:
        matrix, statistics = counts("ta", documents)
        bm25, _, _ = time_search(SparseSearch(weights.bm25_ta, statistics, SETTINGS), matrix, 30_000)

        size = statistics.documents
        matrix = scaled(real, size)
        frequencies = np.bincount(matrix.indices, minlength=matrix.shape[1])
        search = TellingSearch(
            hybrid, replace(real_statistics, documents=size, frequencies=frequencies), SETTINGS
        )
        seconds, blocks, keys = time_search(search, matrix, 30_000)
        keys = keys[:2000]
        found, truth = (each.search(matrix[keys], keys, blocks, K) for each in (search, search.exact()))
        found_pairs, true_pairs = (row_numbers(n.offsets) * np.int64(size) + n.keys for n in (found, truth))
        recall = np.isin(true_pairs, found_pairs).mean()
        cost = f"{seconds / bm25:.1f}×"
        if size >= LARGE:
            cost += f" (target at most 2×: {outcome(seconds <= 2 * bm25)})"
        reached = f"{recall:.3f} (target 0.9: {outcome(recall >= search.target_recall)})"
        yield [described(size, documents), seconds * 1e6, bm25 * 1e6, cost, reached]


def described(size: int, scaled_to: int | None) -> str:
    return f"{size:,} {'real' if scaled_to is None else 'scaled'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=LARGE, help="the size of the scaled corpus")
    sizes = [None, parser.parse_args().documents]
    print_table(
        [
            "Method",
            "Documents",
            "litatlas, µs a document",
            "similaripy",
            "sparse_dot_topn",
            "Against the better",
        ],
        (row for documents in sizes for row in beside_peers(documents)),
    )
    print_table(
        ["Documents", "hybrid, µs a document with weighting", "bm25_ta", "Cost", "Recall of the top 20"],
        pruned(sizes),
    )


if __name__ == "__main__":
    main()
