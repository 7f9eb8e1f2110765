"""The accuracy and speed of trends.

Accuracy: NMI (arithmetic normalisation) with the 20 classes of k1a, at k = 30 on all terms, over ten seeds.
scikit-learn's k-means gets the same unit tf-idf rows and as many restarts.

The whole job: `litatlas trends` on the NeurIPS corpus with conf/trends.toml, which searches over k in each of
four decades. It is timed as a new process in a new workspace, after a run that fills the kernel cache.

One iteration at k = 25 on a scaled corpus, in one Spark session on two cores, by the wall clock. Both get the
same shards and the terms that entropy selects. MLlib's cosine k-means gets finished unit vectors, which it caches, and
the faster of its two solvers; its time is the median gap between its iterations' jobs, so set-up is left
out. Ours is the median of whole rounds as the stage runs them, each of which weighs the counts anew. It starts
from MLlib's centroids, with which both must first find the same cluster sizes.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.ml.clustering import KMeans, KMeansModel
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType
from scipy.sparse import csr_array, load_npz
from sklearn import cluster
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.corpus import counts
from benchmarks.harness import DATA, outcome, print_table, timed, verdict
from benchmarks.processes import litatlas
from litatlas.arrays import Array, from_csr, unit_vectors
from litatlas.methods.trends import mixture as em
from litatlas.methods.trends.cosines import cosines
from litatlas.methods.trends.fitting import fit_samples, run_here
from litatlas.methods.trends.scopes import Scope
from litatlas.methods.trends.selection import Selection, select
from litatlas.methods.trends.weighting import term_sums, weigh, with_marks
from litatlas.settings.spark import SparkSettings
from litatlas.settings.tree import Settings
from litatlas.settings.trends import TrendsSettings
from litatlas.spark.session import start_spark
from litatlas.spark.shards import ShardFiles, SparkShards
from litatlas.stages.context import shard_count
from litatlas.workspace.storage import Folder

PUBLISHED_NMI, JOB_SECONDS, SPEED_UP = 0.543, 90, 2.0
THEMES, ITERATIONS = 25, 7


def pooled(matrix: csr_array) -> csr_array:
    return with_marks(matrix, np.ones((matrix.shape[0], 1), bool))


def accuracy() -> Iterator[list[object]]:
    folder = DATA / "labelled" / "k1a"
    classes, marked = np.loadtxt(folder / "labels.txt"), pooled(csr_array(load_npz(folder / "counts.npz")))
    _, rows = weigh(np.arange(1, marked.shape[1]), term_sums(marked)[0], len(classes)).unit_rows(marked, 0)

    def ours(seed: int) -> Array:
        return fit_samples([rows], [30], TrendsSettings(), seed, run_here)[0].fit.mixture.classify(rows)[0]

    def theirs(seed: int) -> Array:
        return cluster.KMeans(30, n_init=TrendsSettings().restarts, random_state=seed).fit_predict(rows)

    ours(0)  # compile
    for name, fit in (("litatlas", ours), ("scikit-learn k-means", theirs)):
        seconds, found = timed(lambda fit=fit: [fit(seed) for seed in range(10)])
        scores = [normalized_mutual_info_score(classes, labels) for labels in found]
        met = outcome(np.mean(scores) >= PUBLISHED_NMI)
        target = f" (target {PUBLISHED_NMI}: {met})" if fit is ours else ""
        yield [
            name,
            f"{np.mean(scores):.3f}{target}",
            f"{min(scores):.3f} to {max(scores):.3f}",
            seconds / 10,
        ]


def job_seconds(corpus: str, workspace: Path) -> float:
    config = Path(__file__).parents[1] / "conf" / "trends.toml"
    options = ["--workspace", workspace, "--config", config, "--set", "spark.cores=2"]
    return litatlas("trends", DATA / "trends" / corpus, *options).seconds


def vector_frame(spark: SparkSession, files: ShardFiles, selection: Selection, folder: Path) -> DataFrame:
    """The unit rows as MLlib's sparse vectors, through Parquet in the layout that it stores them in."""
    folder.mkdir()
    for shard in range(files.count):
        rows = selection.unit_rows(files.load(shard)).astype(np.float64)
        kind, size = np.zeros(rows.shape[0], np.int8), np.full(rows.shape[0], rows.shape[1], np.int32)
        vectors = pa.StructArray.from_arrays(
            [kind, size, *from_csr(rows)], ["type", "size", "indices", "values"]
        )
        pq.write_table(pa.table({"features": vectors}), folder / f"{shard}.parquet")
    frame = spark.read.schema(StructType().add("features", VectorUDT())).parquet(folder.as_uri())
    return frame.coalesce(2)


def mllib_iteration(frame: DataFrame, solver: str) -> tuple[float, KMeansModel]:
    context = frame.sparkSession.sparkContext
    context.setJobGroup(solver, solver)
    model = KMeans(
        k=THEMES,
        distanceMeasure="cosine",
        initMode="random",
        maxIter=ITERATIONS,
        tol=0,
        seed=0,
        solver=solver,
    ).fit(frame)
    jobs = map(context._jsc.sc().statusStore().job, context.statusTracker().getJobIdsForGroup(solver))
    ends = sorted(
        job.completionTime().get().getTime() for job in jobs if job.name().startswith("collectAsMap")
    )
    assert len(ends) == model.summary.numIter, "the iterations' jobs were not recognised"
    return float(np.median(np.diff(ends))) / 1000, model


def our_iteration(shards: SparkShards, selection: Selection, start: em.Mixture) -> float:
    ends = []

    def clocked(steps: em.Steps) -> em.Steps:
        mixture = next(steps)
        for _ in range(ITERATIONS):
            mixture = steps.send((yield mixture))
            ends.append(time.perf_counter())

    em.fit_on_shards(shards, [(clocked(em.em_steps(start, 0.95)), selection.unit_rows)])
    return float(np.median(np.diff(ends)))


def iteration(documents: int, folder: Path) -> list[object]:
    matrix = counts("ta", documents)[0]
    files = ShardFiles(Folder(str(folder / "shards")), shard_count(documents, Settings().shard_size))
    for shard, rows in enumerate(np.array_split(np.arange(documents), files.count)):
        files.save(shard, pooled(matrix[rows]))
    del matrix
    local = files.local()
    [selection] = select(local, [Scope()], TrendsSettings())
    spark = start_spark(
        SparkSettings(cores=2), input_bytes=1 << 40
    )  # a long run's JVM, with its best compiler
    frame = vector_frame(spark, files, selection, folder / "vectors")
    timings = {solver: mllib_iteration(frame, solver) for solver in ("row", "block")}
    solver = min(timings, key=lambda name: timings[name][0])
    peer_seconds, model = timings[solver]

    centroids = unit_vectors(np.array(model.clusterCenters()))
    nearest = [cosines(selection.unit_rows(shard), centroids).argmax(axis=1) for shard in local.matrices]
    sizes = np.bincount(np.concatenate(nearest), minlength=len(centroids))
    assert np.abs(sizes - model.summary.clusterSizes).sum() <= documents / 1000, "the clusters differ"
    start = em.Mixture(centroids, (sizes + 1) / (sizes + 1).sum(), 100.0)
    seconds = our_iteration(SparkShards(spark, files, dealt=True), selection, start)
    spark.stop()
    terms = len(selection.weighting.columns)
    return [
        f"{documents:,}",
        terms,
        seconds,
        f"{peer_seconds:.3g} ({solver})",
        verdict(peer_seconds / seconds, SPEED_UP),
    ]


def main(documents: int) -> None:
    print_table(["k1a, k = 30", "Mean NMI", "Range", "Seconds a fit"], accuracy())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job_seconds("statistics-2003-2012.csv.gz", folder / "warm")
        seconds = job_seconds("neurips-1987-2018.csv.gz", folder / "neurips")
        met = outcome(seconds < JOB_SECONDS)
        print_table(
            ["Whole job", "Seconds"],
            [["NeurIPS, 8,266 papers", f"{seconds:.1f} (target {JOB_SECONDS}: {met})"]],
        )
        header = ["Scaled documents", "Terms", "EM iteration, s", "MLlib iteration, s", "Speed-up"]
        print_table(header, [iteration(documents, folder)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=500_000, help="for the timed iteration")
    main(parser.parse_args().documents)
