"""`bm25_ta` from gzipped XML to clusters, beside the best pipeline that we could assemble from other libraries.

    python -m benchmarks.end_to_end FOLDER [--records N ...]

It writes a scaled corpus of each size into FOLDER, or finds it there. A size is at least 10,000, since below that
litatlas eases the idf cut. `litatlas run --methods bm25_ta --until cluster` and `benchmarks.peer_pipeline` each run
as a new process on two cores, and leave FOLDER/bm25-N and FOLDER/peer-N.npz.

The peer has the same formula, cut, floor, k and graph, and less to do. It is given the resolution that litatlas had to
search for, and makes igraph's default two iterations. It looks for no duplicates, keeps no documents, counts no MeSH,
merges no small clusters and finds no areas or fields. litatlas's time includes Spark's start and every Delta table.

Agreement is measured afterwards. The neighbours are compared on a sample, where ties may fall either way. The peer's
small clusters are merged as ours were, and both clusterings are scored by Leiden's objective on our graph.
"""

import argparse
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.harness import print_table, verdict
from benchmarks.processes import Cost, litatlas, measured, require_documents
from benchmarks.scaled_pubmed import PAPER_RECORDS, write_corpus
from litatlas.arrays import Array
from litatlas.methods.clustering.graph import similarity_graph
from litatlas.methods.clustering.partition import least_size
from litatlas.methods.clustering.sizing import merge_small, typical_size
from litatlas.methods.search import Neighbors
from litatlas.settings.cluster import ClusterSettings
from litatlas.workspace.readers import neighbors_of
from litatlas.workspace.schemas.results import CLUSTERS, NEIGHBORS
from litatlas.workspace.store import View, Workspace
from tests.methods.clustering.potts import potts_objective

METHOD, TARGET, GOAL = "bm25_ta", 2, 3
STAGES = {
    "Start, parse and count, s": ("ingest", "tokenize"),
    "Search, s": ("similarity",),
    "Cluster, s": ("cluster",),
}
SAMPLE = 10_000
LEAST_OVERLAP, SIZE_TOLERANCE, OBJECTIVE_TOLERANCE = 0.95, 0.15, 0.03


def cost_cells(cost: Cost) -> list[str]:
    stages = (
        sum(step.seconds for name, step in cost.steps.items() if name.partition("/")[0] in names)
        for names in STAGES.values()
    )
    return [f"{figure:.1f}" for figure in (*stages, cost.seconds, cost.gigabytes)]


def costs(corpus: Path, workspace: Path, output: Path, records: int) -> Iterator[list[object]]:
    shutil.rmtree(workspace, ignore_errors=True)
    ours = litatlas(
        "run", corpus, "-w", workspace, "--methods", METHOD, "--until", "cluster", "--set=spark.cores=2"
    )
    yield ["litatlas", *cost_cells(ours), ""]
    require_documents(workspace, records)
    resolution = Workspace(str(workspace)).published().summary(CLUSTERS.of(METHOD))["resolution"]
    theirs = measured([sys.executable, "-m", "benchmarks.peer_pipeline", corpus, resolution, output])
    target = TARGET if records >= PAPER_RECORDS else None
    gain = verdict(theirs.seconds / ours.seconds, target) + f"; the goal is {GOAL}×" * bool(target)
    yield ["The peer", *cost_cells(theirs), gain]


def overlap(ours: Neighbors, peer: Mapping[str, Array], rows: Array) -> float:
    """The share of our neighbours that the peer lists too. Our first rows are a random sample."""
    rows = rows[:SAMPLE]
    lists = np.split(ours.keys[: ours.offsets[len(rows)]], ours.offsets[1 : len(rows)])
    theirs = np.where(peer["scores"][rows] > 0, peer["pmids"][peer["neighbors"][rows]], -1)
    return np.concatenate([np.isin(*pair) for pair in zip(lists, theirs, strict=True)]).mean()


def agreement(view: View, peer: Mapping[str, Array]) -> Iterator[list[object]]:
    table, clusters, settings = (
        view.table(NEIGHBORS.of(METHOD)).read(),
        CLUSTERS.of(METHOD),
        ClusterSettings(),
    )
    lists, rows = neighbors_of(table), pc.index_in(table["key"], pa.array(peer["pmids"])).to_numpy()
    shared = overlap(lists, peer, rows)
    yield ["Neighbours in common", "", f"{shared:.1%}", _agreed(shared >= LEAST_OVERLAP)]

    graph, ones = similarity_graph(table["key"].to_numpy(), lists, settings), np.ones(len(table))
    ours = view.table(clusters).read()["cluster"].fill_null(-1).to_numpy()
    theirs = merge_small(
        graph, ones, peer["clusters"][rows].astype(np.int32), least_size(len(table), settings)
    )

    def objective(labels: Array) -> float:
        alone = labels.max() + 1 + np.arange(len(labels))
        return potts_objective(
            graph, np.where(labels < 0, alone, labels), view.summary(clusters)["resolution"]
        )

    for name, our, their, tolerance in (
        ("Cluster size", typical_size(ours, ones), typical_size(theirs, ones), SIZE_TOLERANCE),
        ("Leiden's objective", objective(ours), objective(theirs), OBJECTIVE_TOLERANCE),
    ):
        yield [name, f"{our:,.0f}", f"{their:,.0f}", _agreed(abs(their / our - 1) <= tolerance)]


def _agreed(close: bool) -> str:
    return "yes" if close else "NO"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, nargs="+", default=[20_000, 200_000, PAPER_RECORDS])
    asked = parser.parse_args()
    for records in asked.records:
        corpus, workspace = write_corpus(asked.folder, records), asked.folder / f"bm25-{records}"
        output = asked.folder / f"peer-{records}.npz"
        print_table(
            [f"{records:,} records", *STAGES, "In all, s", "GB", "litatlas is faster"],
            costs(corpus, workspace, output, records),
        )
        print_table(
            ["", "litatlas", "The peer", "They agree"],
            agreement(Workspace(str(workspace)).published(), dict(np.load(output))),
        )


if __name__ == "__main__":
    main()
