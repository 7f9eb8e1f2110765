"""BM25's top 20 as a Spark SQL join on terms, beside the `similarity` step, in one session on all cores.

    python -m benchmarks.sql_join FOLDER [--records N]

The corpus is written into FOLDER, or found there; up to 60,194 its records are real. Both sides first run on a small
corpus, to warm the JVM. Ours starts from the counts' table, weighs them, and ends with a Delta commit. SQL is handed
our weights, one row a cell, without the terms that the idf cut drops, and already cached; it writes plain Parquet. Its
plan has no shuffle: the queries are partitioned beforehand and the targets are broadcast. Its lists' scores must
equal ours, rank by rank.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from benchmarks.harness import print_table, timed, verdict
from benchmarks.runs import last_run, run_here
from benchmarks.scaled_pubmed import write_corpus
from litatlas.arrays import row_numbers
from litatlas.methods.weights import bm25_ta
from litatlas.settings.similarity import SimilaritySettings
from litatlas.settings.spark import SparkSettings
from litatlas.spark.session import start_spark
from litatlas.workspace.readers import FieldCounts, neighbors_of, statistics_of
from litatlas.workspace.schemas.results import NEIGHBORS
from litatlas.workspace.store import View, Workspace

METHOD, SETTINGS = "bm25_ta", SimilaritySettings()
WARM_UP_RECORDS = 6000
PAIRS_PER_PARTITION = 500_000  # a little quicker than 2 or 8 million
# A heap in which nothing spills, and the optimising compiler, which litatlas leaves off for a small input.
SPARK = SparkSettings(memory="6g", conf={"spark.driver.extraJavaOptions": "-XX:+UseParallelGC"})

TOP_K = f"""
SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY query ORDER BY score DESC) AS rank
    FROM (
        SELECT /*+ BROADCAST(targets) */ query, target, sum(weight) AS score
        FROM queries JOIN targets USING (term)
        WHERE query != target
        GROUP BY query, target
    )
) WHERE rank <= {SETTINGS.neighbors}
"""


def cache_cells(spark: SparkSession, view: View, path: str) -> int:
    """Makes the views `queries` and `targets`, and counts their join's rows. A query's weights are all 1."""
    weights = bm25_ta(FieldCounts.of(view, "ta").shard(0, 1), statistics_of(view, "ta"), SETTINGS).targets
    pairs = int(np.square(np.bincount(weights.indices)).sum())
    documents = row_numbers(weights.indptr).astype(np.int32)
    pq.write_table(pa.table({"target": documents, "term": weights.indices, "weight": weights.data}), path)
    targets = spark.read.parquet(path)
    queries = targets.selectExpr("target AS query", "term")
    queries = queries.repartition(-(-pairs // PAIRS_PER_PARTITION), "query").sortWithinPartitions("query")
    for name, frame in ("targets", targets), ("queries", queries):
        frame.cache().createOrReplaceTempView(name)
        frame.count()
    return pairs


def check(view: View, theirs: pa.Table) -> None:
    """Neighbours are compared where no tie leaves a choice."""
    rows = view.table(NEIGHBORS.of(METHOD)).read()
    ours, theirs = neighbors_of(rows), theirs.sort_by([("query", "ascending"), ("rank", "ascending")])
    np.testing.assert_array_equal(theirs["query"].to_numpy(), row_numbers(ours.offsets))
    np.testing.assert_allclose(theirs["score"].to_numpy(), ours.scores, rtol=1e-5)
    apart = ~np.isclose(ours.scores[:-1], ours.scores[1:], rtol=1e-4)
    untied = (
        np.append(apart, False) & np.append(True, apart) & (theirs["rank"].to_numpy() < SETTINGS.neighbors)
    )
    np.testing.assert_array_equal(rows["key"].take(theirs["target"]).to_numpy()[untied], ours.keys[untied])


def compare(spark: SparkSession, corpus: Path) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        workspace, output = Path(scratch, "workspace"), f"{scratch}/top"
        run_here(corpus, "-w", workspace, "--methods", METHOD, "--until", "similarity")
        ours, view = (
            last_run(workspace)["steps"][f"similarity/{METHOD}"],
            Workspace(str(workspace)).published(),
        )
        pairs, top = cache_cells(spark, view, f"{scratch}/cells.parquet"), spark.sql(TOP_K)
        theirs, _ = timed(partial(top.write.parquet, output))
        check(view, pq.read_table(output))
        documents = statistics_of(view, "ta").documents
    return [f"{documents:,}", f"{pairs:,}", ours, theirs, verdict(theirs / ours, None)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, default=30_000)
    asked = parser.parse_args()
    small, corpus = (write_corpus(asked.folder, records) for records in (WARM_UP_RECORDS, asked.records))
    spark = start_spark(SPARK)
    compare(spark, small)
    print_table(
        ["Documents", "Rows in the join", "litatlas, s", "Spark SQL, s", "Speed-up"], [compare(spark, corpus)]
    )
    print("The neighbours and their scores agree.")


if __name__ == "__main__":
    main()
