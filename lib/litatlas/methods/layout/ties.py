"""Ties between clusters, counted in whole links so that no order of adding can change them."""

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array, row_numbers


def both_ways(sources: Array, targets: Array) -> list[Array]:
    """Each link from either end. Those within a cluster, or with -1, are left out."""
    between = (sources != targets) & (sources >= 0) & (targets >= 0)
    sources, targets = sources[between], targets[between]
    return [np.append(sources, targets), np.append(targets, sources)]


def count_pairs(own: Array, other: Array, clusters: int) -> csr_array:
    return csr_array((np.ones(len(own), np.int64), (own, other)), shape=(clusters, clusters))


def count_links(sources: Array, targets: Array, clusters: int) -> csr_array:
    """The links between each two clusters, either way."""
    own, other = both_ways(sources, targets)
    return count_pairs(own, other, clusters)


def grid_links(grid: Array, clusters: int) -> csr_array:
    """The length of the border between each two clusters of a self-organizing map."""
    sources = np.concatenate([grid[:-1].ravel(), grid[:, :-1].ravel()])
    targets = np.concatenate([grid[1:].ravel(), grid[:, 1:].ravel()])
    return count_links(sources, targets, clusters)


def strongest(ties: csr_array, most: int) -> tuple[Array, Array, Array]:
    """Offsets, columns and values of each row's strongest ties, falling; the lower column first if equal."""
    ties = ties.sorted_indices()
    rows = row_numbers(ties.indptr)
    order = np.argsort(rows * (ties.data.max(initial=0) + 1) - ties.data, kind="stable")
    kept = order[np.arange(len(rows)) - ties.indptr[rows] < most]
    return (
        np.append(0, np.cumsum(np.minimum(np.diff(ties.indptr), most))),
        ties.indices[kept],
        ties.data[kept],
    )
