"""The dense top 20 beside faiss's flat index, on one thread, with the same BLAS kernel on both sides.

The real vectors are `lsa_ta`'s for about 95,000 abstracts. The 500,000 generated ones are drawn afresh from 256
Gaussians, one fitted to each k-means cell of the real directions, with the lengths of that cell's members. None
is a copy: "nearest" is the median cosine to the nearest other vector, and the lower it is, the harder to prune.

Times are for a sample of queries against all targets, in blocks of 60,000 as in the similarity stage. They include
the sample's share of fitting and packing. A pruned search is widened until it has its recall on other queries.
"""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.blas import kernels, restart_without_overrides
from benchmarks.corpus import counts
from benchmarks.harness import print_table, timed, verdict
from litatlas.arrays import Array, unit_vectors
from litatlas.methods.dense.directions import fit_directions, nearest
from litatlas.methods.dense.search import dense_search
from litatlas.methods.lsa.fit import fit_lsa, lsa_weights
from litatlas.methods.search import Block, Neighbors, PrunedSearch, Search
from litatlas.methods.shards import LocalShards
from litatlas.settings.lsa import LsaSettings

K, QUERIES, BLOCK, LARGE, CELLS = 20, 4096, 60_000, 500_000, 256
REPEATS, TRIAL = 3, 1000


def load_faiss() -> Any:
    """Its wheel has an older OpenBLAS, which takes a recent CPU for an ancient one unless it is told."""
    [kernel] = kernels()
    os.environ["OPENBLAS_CORETYPE"] = kernel
    import faiss

    assert kernels() == {kernel}, f"faiss runs another BLAS kernel: {kernels()}"
    return faiss


def real_vectors() -> Array:
    matrix = lsa_weights(*counts("ta"))
    return np.random.default_rng(0).permutation(
        fit_lsa(LocalShards([matrix]), 100, "krylov", 0).project(matrix)
    )


def generated(real: Array, documents: int) -> Array:
    random = np.random.default_rng(0)
    cells = nearest(real, fit_directions(unit_vectors(real), CELLS, seed=1))
    sources = random.integers(len(real), size=documents)
    vectors = np.empty((documents, real.shape[1]), np.float32)
    for cell in np.unique(cells):
        members, drawn = unit_vectors(real[cells == cell]), np.flatnonzero(cells[sources] == cell)
        spread = np.cov(members.T, bias=True)
        vectors[drawn] = random.multivariate_normal(members.mean(axis=0), spread, len(drawn))
    return unit_vectors(vectors) * np.linalg.norm(real, axis=1, keepdims=True)[sources]


def prepared(vectors: Array, settings: LsaSettings) -> tuple[Search, list[Block]]:
    search, keys = dense_search(vectors[:BLOCK], len(vectors), settings, seed=0), np.arange(len(vectors))
    parts = np.array_split(keys, -(-len(keys) // BLOCK))
    blocks = [block for part in parts for block in search.pack(vectors[part], part)]
    if isinstance(search, PrunedSearch):
        trial = vectors[:TRIAL], keys[:TRIAL], blocks, K
        truth = search.exact().search(*trial).keys.reshape(-1, K)
        while (
            isinstance(search, PrunedSearch)
            and recall_of(search.search(*trial), truth) < search.target_recall
        ):
            search = search.widened()
    return search, blocks


def recall_of(found: Neighbors, truth: Array) -> float:
    lists = np.split(found.keys, found.offsets[1:-1])
    return float(np.mean([np.isin(true, mine) for true, mine in zip(truth, lists, strict=True)]))


def ours(vectors: Array, asked: Array, settings: LsaSettings) -> tuple[float, Neighbors]:
    preparing, (search, blocks) = timed(partial(prepared, vectors, settings))
    search.search(vectors[:1], asked[:1], blocks, K)  # loads the kernel
    searching, found = timed(partial(search.search, vectors[asked], asked, blocks, K), REPEATS)
    return searching + preparing * len(asked) / len(vectors), found


def rows(faiss: Any, name: str, vectors: Array, pruned_target: float | None) -> Iterator[list[object]]:
    asked = np.arange(len(vectors))[-QUERIES:]  # outside the sample that the directions are fitted to
    for cosine in True, False:
        compared, flat = unit_vectors(vectors) if cosine else vectors, faiss.IndexFlatIP(vectors.shape[1])
        flat.add(compared)
        theirs, (scores, keys) = timed(partial(flat.search, compared[asked], K + 1), REPEATS)
        others = np.argsort(keys == asked[:, None], kind="stable")[:, :K]
        scores, keys = (np.take_along_axis(each, others, axis=1) for each in (scores, keys))
        if cosine:
            closest = f"{np.median(scores[:, 0]):.2f}"
        for exact in True, False:
            seconds, found = ours(vectors, asked, LsaSettings(cosine=cosine, exact_up_to=LARGE * exact))
            recall = recall_of(found, keys)
            assert recall >= (0.999 if exact else 0.97), recall
            if exact:
                np.testing.assert_allclose(found.scores, scores.ravel(), rtol=1e-4)
            yield [
                *(f"{len(vectors):,} {name}", closest, "cosine" if cosine else "dot"),
                *(
                    "exact" if exact else "pruned",
                    f"{recall:.3f}",
                    seconds / QUERIES * 1e6,
                    theirs / QUERIES * 1e6,
                ),
                verdict(theirs / seconds, 1 if exact else pruned_target),
            ]


def main() -> None:
    restart_without_overrides()
    faiss, real = load_faiss(), real_vectors()
    print(f"BLAS kernel: {', '.join(kernels())}\n")
    print_table(
        ["Vectors", "Nearest", "Score", "Search", "Recall", "µs a query", "faiss flat, µs", "Speed-up"],
        [*rows(faiss, "real", real, None), *rows(faiss, "generated", generated(real, LARGE), 3)],
    )


if __name__ == "__main__":
    main()
