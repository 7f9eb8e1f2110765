"""A map and its clusters, on a grid that is given or sized for the clusters."""

import math
from typing import NamedTuple

import numpy as np

from litatlas.arrays import Array
from litatlas.methods.checkpoints import Checkpoints
from litatlas.methods.clustering.partition import SIZE_TOLERANCE, least_size, target_size
from litatlas.methods.clustering.sizing import typical_size
from litatlas.methods.shards import Shards
from litatlas.methods.som.grid import Grid
from litatlas.methods.som.matching import Patches
from litatlas.methods.som.merging import adjacent_cosines, merge_neurons, regions
from litatlas.methods.som.training import census, train
from litatlas.settings.cluster import ClusterSettings
from litatlas.settings.som import SomSettings

# For every `cluster.size` documents. Merging can enlarge clusters, but not shrink them.
_NEURONS_PER_SIZE = 3.0
_MOST_SIDE = 320  # unless it is set: 940 MB of weights at 2,300 terms
_ATTEMPTS = 3


class Som(NamedTuple):
    grid: Grid
    hits: Array  # int64 (neurons,): the documents that match each neuron best
    # Each neuron's place at three levels, int32; -1 throughout if a level is absent or no document has terms.
    cluster: Array
    area: Array
    field: Array
    size: float  # Σn²/Σn of the clusters
    quantisation_error: float  # the mean distance from a document to its best match, both of unit length
    notes: list[str]  # for the user


def fit_som(
    shards: Shards,
    shape: tuple[int, int],
    settings: SomSettings,
    clusters: ClusterSettings,
    seed: int,
    checkpoints: Checkpoints,
) -> Som:
    """`shards` hold `map_rows`. `shape` is (documents, terms) of all of them, with documents that have no terms."""
    documents, terms = shape

    def fit(side: int, least: int, size: int) -> Som:
        grid = train(shards, terms, side, settings.epochs, seed, checkpoints)
        weights = grid.weights()
        _, hits, distance = census(shards, Patches.of(weights, side))
        if not hits.any():
            absent = np.full(len(hits), -1, np.int32)
            return Som(grid, hits, absent, absent, absent, 0.0, 0.0, [])
        ties = adjacent_cosines(weights, side)
        cluster = merge_neurons(ties, hits, least, size)
        area, field = regions(ties, hits, cluster, seed)
        return Som(
            grid, hits, cluster, area, field, typical_size(cluster, hits), distance / int(hits.sum()), []
        )

    if settings.side is not None:
        return fit(settings.side, clusters.min_size, 0)

    target, least = target_size(documents, clusters), least_size(documents, clusters)
    side = min(math.ceil(math.sqrt(_NEURONS_PER_SIZE * max(documents, 1) / target)), _MOST_SIDE)
    found = [fit(side, least, target)]
    while found[-1].size > target * (1 + SIZE_TOLERANCE) and len(found) < _ATTEMPTS and side < _MOST_SIDE:
        # Size falls more slowly than the neurons grow: documents that are alike share a neuron on any grid.
        side = min(math.ceil(side * min(1.1 * found[-1].size / target, 1.6)), _MOST_SIDE)
        found.append(fit(side, least, target))
    best = min(found, key=lambda som: abs(som.size - target))
    if best.size and abs(best.size / target - 1) > SIZE_TOLERANCE:
        best.notes.append(f"No grid gave a cluster size of {target}; the nearest was {best.size:.1f}.")
    return best
