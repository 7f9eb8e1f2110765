"""Adjacent neurons merge into clusters, the smallest first."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array

from litatlas.arrays import Array
from litatlas.methods.clustering.graph import cluster_ties
from litatlas.methods.clustering.levels import levels_above
from litatlas.methods.clustering.sizing import by_falling_size


@dataclass(frozen=True, slots=True)
class _Border:
    """The pairs of adjacent neurons between two regions."""

    cosines: float = 0  # their sum
    pairs: int = 0

    def __add__(self, other: _Border) -> _Border:
        return _Border(self.cosines + other.cosines, self.pairs + other.pairs)


def adjacent_cosines(weights: Array, side: int) -> coo_array:
    """(neurons, neurons): the cosine of each neuron with the one to its right and the one below, even if 0."""
    firsts, seconds, cosines = [], [], []
    neurons = np.arange(side * side).reshape(side, side)
    for step, inner in (1, neurons[:, :-1].ravel()), (side, neurons[:-1].ravel()):
        firsts.append(inner)
        seconds.append(inner + step)
        cosines.append(np.einsum("tn,tn->n", weights[:, :-step], weights[:, step:])[inner])
    pairs = np.concatenate(firsts), np.concatenate(seconds)
    return coo_array((np.concatenate(cosines), pairs), shape=(side * side,) * 2)


def merge_neurons(ties: coo_array, hits: Array, least: int, size: float = 0) -> Array:
    """Each neuron's cluster: connected regions of at least `least` documents, numbered by falling size.

    The smallest region joins the adjacent one that is most like it along their border. One with too few
    documents prefers another such, so that neurons that have enough stay as they are. After that, merging goes
    on for as long as it brings Σn²/Σn nearer to `size`.
    """
    borders: dict[int, dict[int, _Border]] = defaultdict(dict)
    for first, second, cosine in zip(ties.row.tolist(), ties.col.tolist(), ties.data.tolist(), strict=True):
        borders[first][second] = borders[second][first] = _Border(cosine, 1)
    totals = hits.tolist()
    hosts = np.arange(len(totals))
    squares, wanted = sum(total**2 for total in totals), size * sum(totals)  # Σn², as it is and should be
    queue = sorted((total, region) for region, total in enumerate(totals))
    while queue:
        total, region = heapq.heappop(queue)
        if hosts[region] != region or totals[region] != total or not borders[region]:
            continue
        adjacent = borders[region]
        small = [other for other in adjacent if 0 < totals[other] < least] if total else []
        host = max(
            sorted(small or adjacent), key=lambda other: adjacent[other].cosines / adjacent[other].pairs
        )
        rise = 2 * total * totals[host]
        if total >= least and squares + rise / 2 >= wanted:
            continue
        for other, border in borders.pop(region).items():
            del borders[other][region]
            if other != host:
                borders[host][other] = borders[other][host] = border + borders[host].get(other, _Border())
        hosts[region], squares = host, squares + rise
        if total:
            totals[host] += total
            heapq.heappush(queue, (totals[host], host))

    while not np.array_equal(hosts, hosts[hosts]):
        hosts = hosts[hosts]
    return by_falling_size(hosts, hits)


def regions(ties: coo_array, hits: Array, clusters: Array, seed: int) -> tuple[Array, Array]:
    """Each neuron's area and field: groups of adjacent clusters. -1 where there are too few for a level."""
    between = cluster_ties(csr_array(ties + ties.T), clusters)
    area, field = levels_above(between, np.bincount(clusters, hits).astype(np.int64), seed)
    return area[clusters], field[clusters]
