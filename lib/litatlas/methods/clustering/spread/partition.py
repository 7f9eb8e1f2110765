"""Clusters of a stated size at three nested levels, from a graph that is spread over parts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.clustering.consensus import agreed_graph, consensus_runs
from litatlas.methods.clustering.leiden import leiden_iteration
from litatlas.methods.clustering.levels import levels_above
from litatlas.methods.clustering.partition import least_size, sizing_notes, target_size
from litatlas.methods.clustering.sizing import (
    Trial,
    by_falling_size,
    first_resolution,
    merge_and_measure,
    search_resolution,
)
from litatlas.methods.clustering.spread.coarsening import (
    DOCUMENTS,
    contract,
    graph_of,
    in_one_task,
    spread_graph,
)
from litatlas.methods.clustering.spread.parts import Parts, Rounds
from litatlas.methods.clustering.spread.regions import REGIONS, START, form_regions, publish_clusters
from litatlas.methods.clustering.spread.ties import Ties
from litatlas.methods.search import Neighbors
from litatlas.settings.cluster import ClusterSettings

_REDRAWINGS = 2  # of the regions, so that no border stays where the first coarsening put it
_ITERATIONS_A_DRAWING = 2
_FEWEST_CLUSTERS_A_REGION = 16
_LEVELS, _AGREED = "levels", "agreed"


class SpreadClustering(NamedTuple):
    parts: Parts
    name: str  # of the grouping
    size: float  # Σn²/Σn of the clusters
    resolution: float
    notes: list[str]  # for the user

    def levels(self, keys: Array) -> list[Array]:
        """The cluster, area and field of some documents, numbered as in `Clustering`."""
        labels = self.parts.look_up(self.name, keys)
        return [self.parts.look_up(_LEVELS, labels, level) for level in ("cluster", "area", "field")]


def part_count(documents: int, settings: ClusterSettings) -> int:
    """1 if the graph fits in one task."""
    edges = documents * settings.edges
    if edges <= settings.task_edges:
        return 1
    # A part has a quarter of the limit, since edges that go by keys take more memory.
    roomy = documents // (_FEWEST_CLUSTERS_A_REGION * target_size(documents, settings))
    return max(1, min(math.ceil(4 * edges / settings.task_edges), roomy))


def cluster_spread(
    rounds: Rounds,
    shares_of: Callable[[int], tuple[Array, Neighbors]],
    documents: int,
    settings: ClusterSettings,
    seed: int,
    consensus: bool = False,
) -> SpreadClustering:
    """As `cluster_graph`, given each part's keys and `strongest_shares`."""
    parts, target, least = rounds.parts, target_size(documents, settings), least_size(documents, settings)
    clusters = spread_graph(rounds, shares_of)
    tied, resolution = clusters.tied, first_resolution(clusters.weight, clusters.tied, target)
    for drawing in range(_REDRAWINGS):
        form_regions(rounds, clusters, documents, settings.task_edges, resolution, [seed, drawing])
        leiden = _Leiden(rounds, REGIONS, least, [seed, drawing])
        trial, saved = leiden.attempt(resolution, _ITERATIONS_A_DRAWING)
        resolution *= min(max(trial.size / target, 1 / math.e), math.e)
        publish_clusters(rounds, saved, "unmerged", f"drawing-{drawing}")
        clusters = contract(rounds, f"drawing-{drawing}")

    form_regions(rounds, clusters, documents, settings.task_edges, resolution, [seed, _REDRAWINGS])
    leiden = _Leiden(rounds, REGIONS, least, [seed, _REDRAWINGS])
    saved, trial, resolution = search_resolution(leiden.attempt, resolution, target, _ITERATIONS_A_DRAWING)
    if consensus and (runs := consensus_runs(documents, settings)):
        weight = _agree(rounds, resolution, runs, [seed, _REDRAWINGS + 1])
        leiden = _Leiden(rounds, _AGREED, least, [seed, _REDRAWINGS + 2])
        resolution = first_resolution(weight, tied, target)
        saved, trial, resolution = search_resolution(leiden.attempt, resolution, target)
    publish_clusters(rounds, saved, "merged", "merged")
    name = _adopt_strays(rounds, "merged")

    def number(keys: Array, sizes: Array, graph: csr_array) -> Trial:
        area, field = levels_above(graph, sizes, seed)
        parts.publish(
            _LEVELS, keys, cluster=by_falling_size(np.arange(len(keys)), sizes), area=area, field=field
        )
        return Trial(float(sizes @ sizes), float(sizes.sum()), trial.merged)

    final = in_one_task(rounds, contract(rounds, name), settings.task_edges, number, only_tied=False)
    notes = sizing_notes(final, tied - int(final.clustered), target, least)
    return SpreadClustering(parts, name, final.size, resolution, notes)


@dataclass
class _Leiden:
    """Leiden in every region at once. Each attempt goes on from the last."""

    rounds: Rounds
    graph: str
    least: int
    seed: list[int]
    attempts: int = 0

    def attempt(self, resolution: float, iterations: int = 1) -> tuple[Trial, str]:
        """Also gives the name under which the regions saved their clusters, `unmerged` and `merged`."""
        start = f"trial-{self.attempts}" if self.attempts else START
        self.attempts += 1
        parts, graph, least = self.rounds.parts, self.graph, self.least
        saved, seed = f"trial-{self.attempts}", [*self.seed, self.attempts]

        def iterate(region: int) -> Trial:
            ties, labels = parts.ties(graph, region), parts.load(start, region)["unmerged"]
            random = np.random.default_rng([*seed, region])
            for _ in range(iterations):
                labels = leiden_iteration(ties.matrix, ties.sizes, labels, resolution, random)
            trial, merged = merge_and_measure(ties.matrix, ties.sizes, labels, least)
            parts.save(saved, region, unmerged=labels, merged=merged)
            return trial

        return Trial(*np.sum(self.rounds.map(iterate), axis=0).tolist()), saved


def _agree(rounds: Rounds, resolution: float, runs: int, seed: list[int]) -> float:
    """Each region takes its own consensus. Returns the weight of the agreed graphs."""
    parts = rounds.parts

    def agree(region: int) -> float:
        ties = parts.ties(REGIONS, region)
        agreed = agreed_graph(ties.matrix, resolution, runs, np.random.default_rng([*seed, region]))
        parts.save_ties(_AGREED, region, ties._replace(matrix=agreed))
        parts.save(START, region, unmerged=np.arange(len(ties.keys)))
        return float(agreed.data.sum(dtype=np.float64))

    return sum(rounds.map(agree))


def _adopt_strays(rounds: Rounds, name: str) -> str:
    """A document that a border cut off from all clusters joins the one that it is most tied to."""
    parts = rounds.parts

    def adopt(before: str, after: str, part: int) -> bool:
        ties, labels = parts.ties(graph_of(DOCUMENTS), part), parts.load(before, part)["labels"].copy()
        strays = np.flatnonzero(labels < 0)
        lists = ties._replace(matrix=ties.matrix[strays]).lists(ties.others)
        clusters = parts.look_up(before, lists.keys)
        votes = Ties.summed(ties.keys[strays], ties.sizes[strays], lists._replace(keys=clusters))
        labels[strays] = votes.best(
            np.where(votes.reach(labels[strays]), -1, votes.matrix.data), labels[strays]
        )
        parts.save(after, part, keys=ties.keys, labels=labels)
        return bool((labels[strays] >= 0).any())

    for sweep in count():
        if not any(rounds.map(partial(adopt, name, f"adopted-{sweep}"))):
            break
        name = f"adopted-{sweep}"
    return name
