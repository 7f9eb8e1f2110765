"""LSA's solvers beside scikit-learn's randomised SVD, and SciPy's ARPACK and PROPACK.

The matrices are the tf-idf of the 60,194 indexed records, in float32, at the paper's dimensions. Everything runs
on one thread. The error is the greatest relative one in any singular value, against ARPACK run to convergence.
Each peer climbs a ladder of settings, cheapest first, and is credited with the first that comes within 1%.

With `--spark [--documents N]`, it times the whole `lsa` stage for `lsa_ta` (reading, fitting, projecting, writing)
beside Spark MLlib's `computeSVD` alone, on the same matrix, already cached, in the same session. MLlib
offers no tolerance, and so runs to full precision.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds
from sklearn.utils.extmath import randomized_svd

from benchmarks.blas import kernels, restart_without_overrides
from benchmarks.corpus import counts, real_documents
from benchmarks.harness import print_table, timed, verdict
from litatlas.arrays import Array
from litatlas.methods.lsa.fit import PAPER_DIMENSIONS, fit_lsa, lsa_weights
from litatlas.methods.shards import LocalShards

ERRORS = {"krylov": 0.01, "gha": 0.03}
TARGET = 2

Ladder = dict[str, Callable[[], Array]]


def error(values: Array, truth: Array) -> float:
    return float(np.abs(np.sort(values)[::-1] / truth - 1).max())


def ladders(matrix: csr_array, k: int) -> dict[str, Ladder]:
    def randomised(spare: int, passes: int, normaliser: str) -> Array:
        options = {"n_oversamples": spare, "n_iter": passes, "power_iteration_normalizer": normaliser}
        return randomized_svd(matrix, k, random_state=0, **options)[1]

    def lanczos(solver: str, tolerance: float) -> Array:
        return svds(matrix, k, tol=tolerance, solver=solver, return_singular_vectors="vh", rng=0)[1]

    def randomised_ladder(spare: int, least: int) -> Ladder:
        # Not normalising between passes is much faster, for as long as float32 stands it.
        rungs = product(("none", "LU"), range(least, least + 3))
        return {f"{spare} spare, {n} passes, {way}": partial(randomised, spare, n, way) for way, n in rungs}

    return {
        "scikit-learn, narrow": randomised_ladder(k // 2, 6),
        "scikit-learn, wide": randomised_ladder(k, 4),
        "ARPACK": {f"tol {tol}": partial(lanczos, "arpack", tol) for tol in (0.2, 0.1, 0.01)},
        "PROPACK": {f"tol {tol}": partial(lanczos, "propack", tol) for tol in (0.2, 0.15, 0.1, 0.01)},
    }


def compare(field: str) -> None:
    matrix, k = lsa_weights(*counts(field, only_indexed=True)), PAPER_DIMENSIONS[field]
    _, values = timed(lambda: svds(matrix, k, return_singular_vectors=False, rng=0))
    truth, ours, peers = np.sort(values)[::-1], {}, []

    def rows() -> Iterator[list[object]]:
        for solver, repeats in ("krylov", 3), ("gha", 1):
            ours[solver], model = timed(partial(fit_lsa, LocalShards([matrix]), k, solver, 0), repeats)
            off = error(model.singular_values, truth)
            assert off <= ERRORS[solver], f"{solver} is off by {off:.2%}"
            yield [f"litatlas, {solver}", "defaults", ours[solver], f"{off:.2%}"]
        for name, ladder in ladders(matrix, k).items():
            for setting, solve in ladder.items():
                seconds, values = timed(solve)
                if (off := error(values, truth)) <= ERRORS["krylov"]:
                    peers.append(seconds)
                    yield [name, setting, seconds, f"{off:.2%}"]
                    break
            else:
                yield [name, "none comes within 1%", seconds, f"{off:.2%}"]

    print(f"`{field}`: {matrix.shape[0]:,} × {matrix.shape[1]:,}, {k} dimensions\n")
    print_table(["Solver", "Setting", "Seconds", "Error"], rows())
    print(f"The default against the fastest peer: {verdict(min(peers) / ours['krylov'], TARGET)}\n")


def compare_jobs(documents: int, folder: Path) -> None:
    from pyspark.mllib.linalg import SparseVector
    from pyspark.mllib.linalg.distributed import RowMatrix

    from benchmarks.runs import run_here
    from litatlas.settings.spark import SparkSettings
    from litatlas.spark.session import start_spark
    from litatlas.stages.lsa import stored_model
    from litatlas.workspace.readers import FieldCounts, statistics_of
    from litatlas.workspace.store import Workspace

    context = start_spark(SparkSettings(), input_bytes=1 << 30).sparkContext  # a JVM set for long runs
    corpus, workspace = str(folder / "corpus.parquet"), str(folder / "workspace")
    pq.write_table(real_documents().slice(0, documents).select(["id", "title", "abstract"]), corpus)
    run_here(corpus, "--workspace", workspace, "--methods", "lsa_ta", "--until", "lsa")
    view = Workspace(workspace).published()
    ours = sum(done.seconds for step, done in view.checkpoints.items() if step.startswith("lsa/"))
    values = stored_model(view, "lsa_ta").singular_values

    stored, statistics, cores = (
        FieldCounts.of(view, "ta"),
        statistics_of(view, "ta"),
        context.defaultParallelism,
    )

    def vectors(shard: int) -> Iterator[SparseVector]:
        matrix = lsa_weights(stored.shard(shard, cores), statistics)
        parts = (np.split(part, matrix.indptr[1:-1]) for part in (matrix.indices, matrix.data))
        return (SparseVector(stored.terms, terms, weights) for terms, weights in zip(*parts, strict=True))

    rows = RowMatrix(context.parallelize(range(cores), cores).flatMap(vectors))
    rows._java_matrix_wrapper._java_model.rows().cache().count()  # in the JVM, where its passes read them
    start = time.perf_counter()
    truth = rows.computeSVD(len(values)).s.toArray()
    theirs = time.perf_counter() - start
    assert error(values, truth) <= ERRORS["krylov"]
    print_table(
        ["Documents", "Dimensions", "Cores", "litatlas, s", "MLlib, s", "Difference", "Speed-up"],
        [
            [
                *(statistics.documents, len(values), cores, ours, theirs),
                *(f"{error(values, truth):.2%}", verdict(theirs / ours, None)),
            ]
        ],
    )


def main() -> None:
    restart_without_overrides()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spark", action="store_true")
    parser.add_argument("--documents", type=int, default=60_194)
    arguments = parser.parse_args()
    print(f"BLAS kernels: {', '.join(kernels())}\n")
    if arguments.spark:
        with tempfile.TemporaryDirectory() as folder:
            compare_jobs(arguments.documents, Path(folder))
    else:
        for field in PAPER_DIMENSIONS:
            compare(field)


if __name__ == "__main__":
    main()
