"""What each part of `hybrid` adds, beside the paper's methods, on the indexed records.

Each row is searched as a run would (the paper's methods exactly, the others by their most telling terms) and
clustered at sizes 50 and 200. Herfindahl is over grants with at least four articles.
It and coherence are means over seeds (one seed for a consensus, which is already a mean of runs).
Larger clusters raise Herfindahl, so the mean size of the clusters that funded articles sit in is shown too.
Then `hybrid` is checked for stability, and with headings and references taken from a random half.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array

from benchmarks.corpus import counts, hybrid_counts, real_documents
from benchmarks.harness import outcome, print_table
from litatlas.arrays import Array
from litatlas.keys import keys_of
from litatlas.methods import weights
from litatlas.methods.clustering.graph import similarity_graph
from litatlas.methods.clustering.partition import cluster_graph
from litatlas.methods.hybrid import KIND_WEIGHTS, hybrid
from litatlas.methods.quality import coherence
from litatlas.methods.quality.grants import Links, herfindahl_sums, of_large_grants
from litatlas.methods.search import Neighbors
from litatlas.methods.sparse.search import SparseSearch, TellingSearch
from litatlas.settings.cluster import ClusterSettings
from litatlas.settings.similarity import SimilaritySettings
from litatlas.text.grants import grant_key
from litatlas.text.kinds import CITATION, HEADING, PHRASE, TITLE, WORD

SIZES, SEEDS = (50, 200), 3
ADDED = {
    WORD: "BM25 on words, no cut",
    PHRASE: "+ phrases",
    TITLE: "+ title words",
    HEADING: "+ MeSH",
    CITATION: "+ citations",
}


class Treatment(NamedTuple):
    power: float = 1
    by_strength: bool = False
    consensus: bool = False


PLAIN, FULL = Treatment(), Treatment(4, True, True)


def neighbors_by(weigh, matrix, statistics, kind=TellingSearch) -> Neighbors:
    search, keys = kind(weigh, statistics, SimilaritySettings()), np.arange(matrix.shape[0])
    return search.search(matrix, keys, search.pack(matrix, keys), 20)


def clusters_of(neighbors: Neighbors, treatment: Treatment, size: int | None, seed: int = 0) -> Array:
    settings, keys = ClusterSettings(size=size), np.arange(len(neighbors.offsets) - 1)
    graph = similarity_graph(keys, neighbors, settings, treatment.power, treatment.by_strength)
    return cluster_graph(graph, settings, seed, treatment.consensus).cluster


def herfindahl(links: Links, clusters: Array) -> float:
    _, weighted, articles = herfindahl_sums(links._replace(clusters=clusters[links.articles]))
    return weighted.sum() / articles.sum()


class Yardsticks:
    def __init__(self, documents: pa.Table, words) -> None:
        links = {
            (key, row)
            for row, grants in enumerate(documents["grants"].to_pylist())
            for grant in grants or []
            if (key := grant_key(grant["id"], grant["agency"]))
        }
        grants, rows = zip(*sorted(links), strict=True)
        self.links = of_large_grants(Links(keys_of(pa.array(grants)), np.array(rows), np.array(rows)), 4)
        self.words, self.grid = words, coherence.size_grid(2000)
        self.chance = [coherence.random_divergence(words, size, None, 0) for size in self.grid]

    def measure(self, clusters: Array) -> tuple[float, float, float, float]:
        """Herfindahl, coherence, the size of funded articles' clusters, and coverage."""
        funded = clusters[self.links.articles]
        sizes = np.bincount(clusters[clusters >= 0])
        scored = (clusters >= 0) & (np.diff(self.words.indptr) > 0)
        chance = coherence.expected_divergence(sizes[clusters[scored]], self.grid, self.chance)
        gain = chance - coherence.divergences(self.words[scored], clusters[scored])
        return (
            herfindahl(self.links, clusters),
            gain.mean(),
            sizes[funded[funded >= 0]].mean(),
            np.mean(clusters >= 0),
        )

    def row(self, neighbors: Neighbors, treatment: Treatment) -> Array:
        """(measure, size)"""
        seeds = range(1 if treatment.consensus else SEEDS)
        runs = [[self.measure(clusters_of(neighbors, treatment, n, seed)) for n in SIZES] for seed in seeds]
        return np.mean(runs, axis=0).T


def variants(matrix, statistics, full: Neighbors) -> Iterator[tuple[str, Neighbors, Treatment]]:
    for name, weigh in (("tfidf_ta", weights.tfidf), ("bm25_ta", weights.bm25_ta), ("pmra", weights.pmra)):
        yield name, neighbors_by(weigh, *counts(name.split("_")[-1], only_indexed=True), SparseSearch), PLAIN
    kinds, lists = {}, {}
    for kind, name in ADDED.items():
        kinds[kind] = KIND_WEIGHTS[kind]
        weigh = partial(hybrid, kind_weights=kinds)
        lists[kind] = full if kinds == KIND_WEIGHTS else neighbors_by(weigh, matrix, statistics)
        yield name, lists[kind], PLAIN
    yield "+ scores to the 4th power", full, Treatment(FULL.power)
    yield "+ documents weighed by strength", full, FULL._replace(consensus=False)
    yield "+ consensus: hybrid", full, FULL
    yield "hybrid on text alone", lists[TITLE], FULL


def share_in_matched_clusters(before: Array, after: Array) -> float:
    """Clusters are matched one to one, for the greatest overlap. Unclustered documents count as moved."""
    both = (before >= 0) & (after >= 0)
    overlap = coo_array((np.ones(both.sum()), (before[both], after[both]))).toarray()
    return overlap[linear_sum_assignment(overlap, maximize=True)].sum() / len(before)


def share_of_mates_alike(clusters: Array, marked: Array) -> float:
    """Of a document's fellow members, the share that are marked as it is, or unmarked as it is."""
    clusters, marked = clusters[clusters >= 0], marked[clusters >= 0]
    sizes = np.bincount(clusters)[clusters]
    with_mark = np.bincount(clusters, marked)[clusters]
    alike = np.where(marked, with_mark, sizes - with_mark)
    return np.mean((alike[sizes > 1] - 1) / (sizes[sizes > 1] - 1))


def without(documents: pa.Table, columns: list[str], rows: Array) -> pa.Table:
    for name in columns:
        blanked = pc.if_else(rows, None, documents[name])
        documents = documents.set_column(documents.schema.get_field_index(name), name, blanked)
    return documents


def robustness(documents: pa.Table, full: Neighbors) -> Iterator[tuple[str, str, str]]:
    draws = np.random.default_rng(0).random(len(documents))
    old, half = draws < 0.95, draws < 0.5
    earlier = neighbors_by(hybrid, *hybrid_counts(documents.filter(old)))
    for name, treatment in (("one Leiden search", FULL._replace(consensus=False)), ("consensus", FULL)):
        before, after = clusters_of(earlier, treatment, None), clusters_of(full, treatment, None)
        stayed = share_in_matched_clusters(before, after[old])
        yield f"Documents in the matched cluster as 95% grows to 100%, {name}", f"{stayed:.1%}", "80%"
    mixed = neighbors_by(hybrid, *hybrid_counts(without(documents, ["mesh", "references"], half)))
    alike = share_of_mates_alike(clusters_of(mixed, FULL, 50), half)
    yield "Fellow members from the same half, one half without MeSH and references", f"{alike:.1%}", "50%"


def main() -> None:
    words, _ = counts("ta", only_indexed=True)
    columns = ["id", "title", "abstract", "mesh", "references", "grants"]
    documents = real_documents().slice(0, words.shape[0]).select(columns)
    documents = documents.append_column("keywords", pa.nulls(len(documents), pa.list_(pa.string())))
    yardsticks, (matrix, statistics) = Yardsticks(documents, words), hybrid_counts(documents)
    full = neighbors_by(hybrid, matrix, statistics)
    found = {name: yardsticks.row(lists, how) for name, lists, how in variants(matrix, statistics, full)}

    measures = {"Herfindahl": ".3f", "Coherence": ".4f", "Funded articles' cluster size": ".0f"}
    print_table(
        ["Similarity", *(f"{name} at 50, 200" for name in measures)],
        (
            [
                name,
                *(
                    ", ".join(format(x, spec) for x in pair)
                    for pair, spec in zip(row, measures.values(), strict=False)
                ),
            ]
            for name, row in found.items()
        ),
    )
    ours = found["+ consensus: hybrid"]
    best_coherence = np.max([found[name][1] for name in ("tfidf_ta", "bm25_ta", "pmra")], axis=0)
    targets = [
        ("Herfindahl over pmra's", ours[0] / found["pmra"][0], 1.2),
        ("Herfindahl over tfidf_ta's", ours[0] / found["tfidf_ta"][0], 1.5),
        ("Coherence over the best of those three methods'", ours[1] / best_coherence, 0.97),
        ("Coverage", ours[3], 0.99),
    ]
    print_table(
        ["hybrid", "At 50", "At 200", "Target"],
        ([name, *pair, f"{least}: {outcome(min(pair) >= least)}"] for name, pair, least in targets),
    )
    print_table(["Check", "Measured", "Aim"], robustness(documents, full))


if __name__ == "__main__":
    main()
