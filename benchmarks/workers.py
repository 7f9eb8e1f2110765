"""The `similarity` step on a standalone master with one one-core worker, and then with two. Linux only.

    python -m benchmarks.workers FOLDER [--records N] [--method NAME]

The scaled corpus is written into FOLDER, or found there, and tokenized once in local mode. Each worker, with its
executor and Python processes, is pinned to a core of its own, which is checked. The driver and the master are not
pinned: on two cores they have one to themselves beside one worker, and none beside two, which counts against us.

Each side has a new driver and its own copy of the workspace. It first runs the same method on a small corpus, so that
the start of the JVMs and of Python's workers is left out. The time is the whole step's, from the counts' table to the
neighbours' Delta commit. The two sides' neighbours and scores must be identical.

Virtual cores may share a physical core, its cache or its path to memory. So the bare search is also timed on one thread
and on two, with no Spark and no files, which shows the most that this machine allows. That needs a sparse method.
"""

import argparse
import multiprocessing
import operator
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.harness import print_table, timed, verdict
from benchmarks.processes import litatlas, require_documents
from benchmarks.runs import WORKER_MEMORY, last_run, linked_copy, options_for, run_here
from benchmarks.scaled_pubmed import write_corpus
from litatlas.methods.registry import METHODS
from litatlas.methods.sparse.search import SparseSearch
from litatlas.settings.similarity import SimilaritySettings
from litatlas.workspace.readers import FieldCounts, statistics_of
from litatlas.workspace.schemas.results import NEIGHBORS
from litatlas.workspace.store import View, Workspace
from tests.standalone import Cluster, running_cluster

TARGET = 1.7
WARM_UP_RECORDS, WARM_UP_SHARDS = 4000, 4
MOST_SECONDS = 900  # for one side
BARE_SHARDS, BARE_TURNS = 8, 3


def drive(small: Path, workspace: Path, method: str, options: list[str]) -> None:
    options = ["--methods", method, "--until", "similarity", *options]
    run_here(
        small, "-w", f"{workspace}-warm", f"--set=shard_size={WARM_UP_RECORDS // WARM_UP_SHARDS}", *options
    )
    run_here("-w", workspace, *options)


def check_pinning(cluster: Cluster, cores: list[int]) -> None:
    for worker, core in zip(cluster.workers, cores, strict=True):
        tree = psutil.Process(worker.pid).children(recursive=True)
        assert tree, "a worker started no executor"
        for member in tree:
            with suppress(psutil.NoSuchProcess):
                assert member.cpu_affinity() == [core], "a worker's process left its core"


def bare_seconds(view: View, method: str) -> list[float]:
    """On one thread and on two, in turns: two shards of queries, each against a shard of its own."""
    known, settings = METHODS[method], SimilaritySettings()
    search = SparseSearch(known.weigh(), statistics_of(view, known.field), settings)
    counts, searches = FieldCounts.of(view, known.field), []
    for shard in 0, 1:
        rows = counts.snapshot.shard(shard, BARE_SHARDS)
        matrix, keys = counts.matrix(rows), rows["key"].to_numpy().copy()
        searches.append(partial(search.search, matrix, keys, search.pack(matrix, keys), settings.neighbors))

    def on(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(operator.call, searches))

    on(2)  # loads the kernels
    turns = [[timed(partial(on, threads))[0] for threads in (1, 2)] for _ in range(BARE_TURNS)]
    return [sum(side) for side in zip(*turns, strict=True)]


def rows(folder: Path, scratch: Path, records: int, method: str) -> Iterator[list[object]]:
    small, prepared = write_corpus(folder, WARM_UP_RECORDS), scratch / "prepared"
    litatlas("run", write_corpus(folder, records), "-w", prepared, "--methods", method, "--until", "tokenize")
    require_documents(prepared, records)
    cores, seconds, found = sorted(os.sched_getaffinity(0)), [], []
    with running_cluster(scratch) as cluster:
        for count in 1, 2:
            cluster.add_worker(WORKER_MEMORY, cores[count - 1]).ready()
            workspace = linked_copy(prepared, scratch / f"with-{count}")
            with multiprocessing.get_context("spawn").Pool(1) as driver:
                driver.apply_async(drive, (small, workspace, method, options_for(cluster))).get(MOST_SECONDS)
                check_pinning(cluster, cores[:count])
            seconds.append(last_run(workspace)["steps"][f"similarity/{method}"])
            found.append(Workspace(str(workspace)).published().table(NEIGHBORS.of(method)).read())
            gain = verdict(seconds[0] / seconds[1], TARGET) if count == 2 else ""
            yield [method, f"{len(found[-1]):,}", count, seconds[-1], gain]
    assert found[0].equals(found[1]), "the neighbours differ"
    one, two = bare_seconds(Workspace(str(prepared)).published(), method)
    yield ["The bare search", "", "2 threads against 1", "", verdict(one / two, None)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, default=400_000)
    parser.add_argument("--method", default="tfidf_ta")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["Method", "Documents", "Workers", "`similarity`, s", "Speed-up"],
            rows(asked.folder, Path(scratch), asked.records, asked.method),
        )
    print("The neighbours and their scores are identical.")


if __name__ == "__main__":
    main()
