"""Clustering on the real graphs of the indexed records: beside igraph's Leiden, and coarsened beside direct.

Ours is the whole job: the search for the resolution, merging, areas and fields. igraph is given the
resolution that ours found and makes one run of its default two iterations, on a graph built beforehand.
Those objectives are compared before any merging, and after two iterations of each.

Coarsening is forced by a small `cluster.task_edges`. Its tasks take turns in this process, which gives the
clusters that Spark gives. Final clusters are compared, on the whole graph and at direct Leiden's resolution.
Each figure is a mean over seeds, with the standard error of the ratio.
"""

from collections.abc import Iterator
from functools import partial

import igraph
import numpy as np
import pyarrow as pa
from scipy.sparse import triu

from benchmarks.ablation import FULL, PLAIN, Yardsticks, herfindahl, neighbors_by
from benchmarks.corpus import counts, hybrid_counts, real_documents
from benchmarks.harness import print_table, timed
from litatlas.methods.clustering.graph import similarity_graph
from litatlas.methods.clustering.leiden import leiden_clusters
from litatlas.methods.clustering.partition import cluster_graph
from litatlas.methods.clustering.spread.partition import part_count
from litatlas.methods.hybrid import hybrid
from litatlas.methods.sparse.search import SparseSearch
from litatlas.methods.weights import pmra
from litatlas.settings.cluster import ClusterSettings
from tests.methods.clustering.in_turn import cluster_in_turn
from tests.methods.clustering.potts import potts_objective

LIMITS, SEEDS = (400_000, 30_000), 5


def two_iterations(graph, resolution: float):
    return leiden_clusters(graph, np.ones(graph.shape[0]), resolution, np.random.default_rng(0), 2)


def beside_igraph(graph, size: int) -> list[object]:
    whole, found = timed(partial(cluster_graph, graph, ClusterSettings(size=size), 0), repeats=2)
    run, labels = timed(partial(two_iterations, graph, found.resolution), repeats=2)
    edges = triu(graph).tocoo()
    peer = igraph.Graph(graph.shape[0], np.column_stack(edges.coords), edge_attrs={"w": edges.data.tolist()})
    igraph.set_random_number_generator(None)  # its own, which is quicker than Python's
    peer_run, theirs = timed(partial(peer.community_leiden, "CPM", "w", found.resolution), repeats=2)
    ours, reference = (
        potts_objective(graph, np.asarray(each), found.resolution) for each in (labels, theirs.membership)
    )
    assert ours > 0.995 * reference
    return [size, found.size, whole, run, peer_run, ours / reference]


def beside_direct(name: str, lists, treatment, links) -> Iterator[list[object]]:
    keys, settings = np.arange(len(lists.offsets) - 1), ClusterSettings()
    graph = similarity_graph(keys, lists, settings, treatment.power, treatment.by_strength)
    resolution = cluster_graph(graph, settings, 0).resolution

    def measured(found) -> tuple[float, float, float]:
        alone = np.where(found.cluster < 0, len(keys) + keys, found.cluster)
        return potts_objective(graph, alone, resolution), herfindahl(links, found.cluster), found.size

    direct = np.array(
        [measured(cluster_graph(graph, settings, n, treatment.consensus)) for n in range(SEEDS)]
    )
    yield [name, "direct", 1, "1", f"{direct[:, 1].mean():.3f}", "1", direct[:, 2].mean()]
    for limit in LIMITS:
        forced = ClusterSettings(task_edges=limit)
        ours = np.array([measured(cluster_in_turn(keys, lists, forced, n, *treatment)) for n in range(SEEDS)])
        means, scale = ours.mean(axis=0), direct.mean(axis=0)
        errors = np.sqrt((ours.var(axis=0, ddof=1) + direct.var(axis=0, ddof=1)) / SEEDS) / scale
        objective, concentration = (f"{means[n] / scale[n]:.3f} ± {errors[n]:.3f}" for n in (0, 1))
        parts = part_count(len(keys), forced)
        yield [name, f"{limit:,}", parts, objective, f"{means[1]:.3f}", concentration, means[2]]


def main() -> None:
    lists = neighbors_by(pmra, *counts("pmra", only_indexed=True), SparseSearch)
    graph = similarity_graph(np.arange(len(lists.offsets) - 1), lists, ClusterSettings())
    print_table(
        [
            "Size asked",
            "Reached",
            "Whole job, s",
            "One run, s",
            "igraph's one run, s",
            "Objective over igraph's",
        ],
        (beside_igraph(graph, size) for size in (50, 200)),
    )
    documents = real_documents().slice(0, graph.shape[0])
    documents = documents.select(["id", "title", "abstract", "mesh", "references", "grants"])
    documents = documents.append_column("keywords", pa.nulls(len(documents), pa.list_(pa.string())))
    links = Yardsticks(documents, counts("ta", only_indexed=True)[0]).links
    methods = [("pmra", lists, PLAIN), ("hybrid", neighbors_by(hybrid, *hybrid_counts(documents)), FULL)]
    print_table(
        ["Graph", "task_edges", "Parts", "Objective over direct", "Herfindahl", "Over direct", "Size"],
        (row for method in methods for row in beside_direct(*method, links)),
    )


if __name__ == "__main__":
    main()
