"""The Gibbs sampler beside tomotopy's, and with `--spark` the whole job beside Spark MLlib's LDA.

Both samplers get every eighth indexed abstract, without generic and rare terms, the same α and β, a uniform
random start, one thread and the same number of sweeps. tomotopy uses its best instruction set, and its tuning of
α is off. Its time is that of the sweeps alone; ours includes building the lists and writing checkpoints. Both are
scored by one formula, log p(words, topics) per token, which is checked against tomotopy's own figure. Four shards
run one after another here, and make as many draws in all as one shard does.

`--spark` times the `topics` stage with default settings on the indexed abstracts, and MLlib's online LDA with the
same terms and priors in the same session. MLlib fits only the smallest of the three models, in one pass over the
corpus, so its time is a floor. Its α and β are fixed too, and its input is cached beforehand.
"""

import argparse
import tempfile
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import tomotopy
from pyspark.ml.clustering import LDA
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql.functions import udf
from scipy.sparse import csr_array, vstack
from scipy.special import gammaln

from benchmarks import corpus
from benchmarks.harness import INDEXED, outcome, print_table, timed, verdict
from benchmarks.runs import run_here
from litatlas.arrays import from_csr
from litatlas.methods.shards import LocalShards
from litatlas.methods.topics.chain import Priors
from litatlas.methods.topics.design import Design, design_models, min_count, modelled_terms
from litatlas.methods.topics.fit import Fit
from litatlas.settings.spark import SparkSettings
from litatlas.settings.topics import TopicsSettings
from litatlas.spark.session import start_spark
from litatlas.stages.topics import stored_models
from litatlas.workspace.readers import FieldCounts
from litatlas.workspace.schemas.topics import TOPIC_TERMS
from litatlas.workspace.storage import Folder
from litatlas.workspace.store import Workspace

# Topics, sweeps, and how many times tomotopy's speed is the target.
CASES = ((500, 100, 4), (2000, 60, 10))
TOLERANCE = 0.01

Counts = tuple[csr_array, csr_array]  # n_wk and n_dk


def modelled_counts(step: int) -> csr_array:
    counts, statistics = corpus.counts("ta", only_indexed=True)
    counts = counts[::step]
    least = min_count(counts.shape[0], TopicsSettings())
    counts = counts[:, modelled_terms(statistics.terms, counts.sum(axis=0), least)]
    return counts[np.diff(counts.indptr) > 0]  # tomotopy takes no empty documents


def log_likelihood(counts: Counts, priors: Priors) -> float:
    """log p(words, topics) per token: a Dirichlet-multinomial for each topic and for each document."""

    def log_mass(rows: csr_array, prior: float) -> float:
        whole = prior * rows.shape[1]
        cells = gammaln(rows.data + prior) - gammaln(prior)
        return cells.sum() - (gammaln(rows.sum(axis=1) + whole) - gammaln(whole)).sum()

    by_word, by_document = counts
    return (log_mass(by_word.T, priors.beta) + log_mass(by_document, priors.alpha)) / by_word.sum()


def ours(counts: csr_array, design: Design, shards: int) -> tuple[float, Counts]:
    parts = [counts[shard::shards] for shard in range(shards)]
    with tempfile.TemporaryDirectory() as folder:
        fit = Fit(design, shards, TopicsSettings().rounds, Folder(folder))
        seconds, model = timed(lambda: fit.together(LocalShards(parts), fit.pilot(parts[0])))
        return seconds, (model, vstack([fit.document_counts(*part) for part in enumerate(parts)]))


def theirs(counts: csr_array, design: Design) -> tuple[float, Counts]:
    size, alpha, beta = design.priors
    model = tomotopy.LDAModel(k=size, alpha=alpha, eta=beta, seed=1)
    model.optim_interval = 0
    for row in np.split(np.arange(counts.nnz), counts.indptr[1:-1]):
        model.add_doc(np.repeat(counts.indices[row], counts.data[row]).astype(str).tolist())
    model.train(0, workers=1)
    seconds, _ = timed(lambda: model.train(design.sweeps, workers=1, parallel=tomotopy.ParallelScheme.NONE))

    words = np.concatenate([document.words for document in model.docs])
    topics = np.concatenate([document.topics for document in model.docs])
    documents = np.repeat(np.arange(counts.shape[0]), counts.sum(axis=1))
    ones = np.ones(len(words), np.int32)
    by_word = csr_array((ones, (words, topics)), shape=(counts.shape[1], size))
    found = by_word, csr_array((ones, (documents, topics)), shape=(counts.shape[0], size))
    np.testing.assert_allclose(log_likelihood(found, design.priors), model.ll_per_word, rtol=1e-3)
    return seconds, found


def sampler_rows(counts: csr_array) -> Iterator[list[object]]:
    tokens = int(counts.sum())
    ours(counts[:50], Design(Priors(5, 0.1, 0.1), 1, (0, 0)), 2)  # compiles
    for size, sweeps, target in CASES:
        settings = TopicsSettings(sizes=(size,), sweeps=(sweeps,))
        [design] = design_models(counts.shape[0], tokens, settings, seed=0)
        nanoseconds = 1e9 / (tokens * sweeps)
        peer_seconds, found = theirs(counts, design)
        peer_score = log_likelihood(found, design.priors)
        yield [size, sweeps, "tomotopy", peer_seconds * nanoseconds, "", peer_score, ""]
        for name, shards, wanted in (("litatlas", 1, target), ("litatlas, 4 shards", 4, None)):
            seconds, found = ours(counts, design, shards)
            score = log_likelihood(found, design.priors)
            gap = (score - peer_score) / abs(peer_score)
            fit = f"{gap:+.2%} (within {TOLERANCE:.0%}: {outcome(abs(gap) <= TOLERANCE)})"
            yield [
                size,
                sweeps,
                name,
                seconds * nanoseconds,
                verdict(peer_seconds / seconds, wanted),
                score,
                fit,
            ]


def job_rows(path: str) -> Iterator[list[object]]:
    spark = start_spark(SparkSettings(), input_bytes=1 << 30)  # a JVM set for long runs
    with tempfile.TemporaryDirectory() as folder:
        run_here(path, "--workspace", folder, "--methods", "topics_ta", "--until", "topics")
        view = Workspace(folder).published()
        step, terms = view.writer_of(TOPIC_TERMS), stored_models(view).terms
        counts = FieldCounts.of(view, "ta").shard(0, 1)[:, terms]
    models = step.summary["models"]
    sizes = ", ".join(str(model["size"]) for model in models)
    yield ["litatlas `topics`", sizes, models[0]["sweeps"], step.seconds]

    indices, values = from_csr(counts.astype(np.float64))
    to_vector = udf(lambda indices, values: Vectors.sparse(len(terms), indices, values), VectorUDT())
    frame = spark.createDataFrame(pa.table({"indices": indices, "values": values}))
    frame = frame.select(to_vector("indices", "values").alias("features"))
    frame = frame.repartition(spark.sparkContext.defaultParallelism).cache()
    frame.count()
    lda = LDA(
        k=models[0]["size"],
        maxIter=20,
        subsamplingRate=0.05,
        docConcentration=[models[0]["alpha"]],
        topicConcentration=models[0]["beta"],
        optimizeDocConcentration=False,
        seed=0,
    )
    yield ["MLlib's online LDA, the fit alone", models[0]["size"], 1, timed(lambda: lda.fit(frame))[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--spark", nargs="?", const=str(INDEXED), metavar="CORPUS", help="time the whole job instead"
    )
    if path := parser.parse_args().spark:
        print_table(["Job", "Topics", "Passes over the corpus", "Seconds"], list(job_rows(path)))
        return
    counts = modelled_counts(step=8)
    print(f"{counts.shape[0]:,} abstracts, {counts.shape[1]:,} terms, {counts.sum():,} tokens.\n")
    header = [
        "Topics",
        "Sweeps",
        "Sampler",
        "ns a draw",
        "Speed",
        "Log-likelihood per token",
        "Against tomotopy",
    ]
    print_table(header, sampler_rows(counts))


if __name__ == "__main__":
    main()
