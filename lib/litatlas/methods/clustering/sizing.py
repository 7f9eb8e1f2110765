"""Leiden at a stated size: merging small clusters, and the search for the resolution."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.jit import kernel
from litatlas.methods.clustering.graph import cluster_ties, edge_arrays
from litatlas.methods.clustering.leiden import leiden_iteration

_AIM = 0.015  # Herfindahl moves with size, so methods are compared more closely than the 5% that is promised
_LEAST_ITERATIONS, _MOST_ITERATIONS = 6, 40


class Trial(NamedTuple):
    """What a Leiden iteration and the merging after it came to. The tallies of separate graphs add up."""

    squares: float  # Σn²
    clustered: float  # Σn
    merged: float  # documents that Leiden left in clusters below the least size

    @property
    def size(self) -> float:
        return self.squares / max(self.clustered, 1)


class Partition(NamedTuple):
    labels: Array  # int32 (nodes,), from 0 by falling size; -1 in islands below the least size
    trial: Trial
    resolution: float


def first_resolution(weight: float, documents: float, target: float) -> float:
    """A cluster's density goes as mean degree / size. The factor is about what real graphs end with."""
    return 0.08 * weight / max(documents, 1) / target


def partition_at_size(
    graph: csr_array, sizes: Array, target: float, least: float, random: np.random.Generator
) -> Partition:
    """The partition whose size, after merging clusters below `least`, comes nearest to `target`."""
    unmerged = np.arange(len(sizes), dtype=np.int32)

    def attempt(resolution: float) -> tuple[Trial, Array]:
        nonlocal unmerged
        unmerged = leiden_iteration(graph, sizes, unmerged, resolution, random)
        return merge_and_measure(graph, sizes, unmerged, least)

    resolution = first_resolution(graph.data.sum(dtype=np.float64), sizes.sum(), target)
    return Partition(*search_resolution(attempt, resolution, target))


def search_resolution[Kept](
    attempt: Callable[[float], tuple[Trial, Kept]],
    resolution: float,
    target: float,
    iterations: int = _LEAST_ITERATIONS,
) -> tuple[Kept, Trial, float]:
    """The attempt that came nearest to `target`, of at least `iterations`, and its resolution.

    Each attempt is a Leiden iteration that starts from the last one's clusters, at a corrected resolution.
    So the iterations that Leiden needs anyway are also the steps of the search.
    """
    best_miss, gain, last_error = math.inf, 1.0, 0.0
    for iteration in range(1, _MOST_ITERATIONS + 1):
        trial, kept = attempt(resolution)
        miss = max(abs(trial.size / target - 1), _AIM)  # within the aim, later is better
        if miss <= best_miss:
            best, best_miss = (kept, trial, float(resolution)), miss
        if trial.size == 0 or (miss == _AIM and iteration >= iterations):
            break
        # Size is roughly inverse to resolution. Stride over plateaus, and slow down after overshooting.
        error = math.log(trial.size / target)
        if error * last_error < 0:
            gain = min(gain, 2) / 2
        elif abs(error) > abs(last_error) / 2 > 0:
            gain *= 1.5
        resolution *= math.exp(max(-1, min(gain * error, 1)))
        last_error = error
    return best


def merge_and_measure(graph: csr_array, sizes: Array, labels: Array, least: float) -> tuple[Trial, Array]:
    merged = merge_small(graph, sizes, labels, least)
    before, after = np.bincount(labels, sizes), np.bincount(merged + 1, sizes)[1:]
    return Trial(float(after @ after), float(after.sum()), float(before[before < least].sum())), merged


def typical_size(labels: Array, sizes: Array) -> float:
    """Σn²/Σn: the size of the cluster that the average clustered document sits in."""
    totals = np.bincount(labels + 1, sizes)[1:]
    return float(np.square(totals).sum() / max(totals.sum(), 1))


def by_falling_size(labels: Array, sizes: Array) -> Array:
    """Number clusters from 0, the largest first. -1 stays."""
    totals = np.bincount(labels + 1, sizes)[1:]
    numbers = np.full(len(totals) + 1, -1, np.int32)
    numbers[np.argsort(-totals, kind="stable")] = np.arange(len(totals))
    return numbers[labels]


def merge_small(graph: csr_array, sizes: Array, labels: Array, least: float) -> Array:
    """From the smallest up, each cluster below `least` joins the neighbour that it is most densely tied to.

    What is still too small then has no neighbour at all, and is labelled -1.
    """
    totals = np.bincount(labels, sizes)
    ties = edge_arrays(cluster_ties(graph, labels, totals < least))
    hosts = np.arange(len(totals), dtype=np.int32)
    following = np.arange(len(totals), dtype=np.int32)
    while _absorb(*ties, totals, hosts, following, np.argsort(totals, kind="stable"), float(least)):
        pass
    return by_falling_size(np.where(totals[hosts] < least, -1, hosts)[labels], sizes)


@kernel
def _absorb(
    indptr: Array,
    indices: Array,
    weights: Array,
    totals: Array,
    hosts: Array,
    following: Array,
    order: Array,
    least: float,
) -> bool:
    """One sweep of merges; says whether there were any. `following` links a host's members in a ring."""
    ties = np.zeros(len(totals))
    touched = np.empty(len(totals) + 1, np.int32)
    changed = False
    for small in order:
        if not 0 < totals[small] < least:
            continue
        found, member = 0, small
        while True:
            for edge in range(indptr[member], indptr[member + 1]):
                host = hosts[indices[edge]]
                touched[found] = host
                found += ties[host] == 0
                ties[host] += weights[edge]
            member = following[member]
            if member == small:
                break
        best, density = small, 0.0
        for at in range(found):
            host = touched[at]
            if host != small and ties[host] / totals[host] > density:
                best, density = host, ties[host] / totals[host]
            ties[host] = 0
        if best != small:
            while hosts[member] == small:
                hosts[member], member = best, following[member]
            following[small], following[best] = following[best], following[small]  # splices the two rings
            totals[best], totals[small] = totals[best] + totals[small], 0
            changed = True
    return changed
