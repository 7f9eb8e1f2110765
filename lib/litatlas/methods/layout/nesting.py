"""Nests the packed levels: sizes go up from the clusters, and places come down from the top."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.layout.packing import pack

_GAP = 0.05  # around each circle, as a share of its level's median radius
_MAP_ASPECT = 1.3  # screens are wider than they are high


@dataclass(frozen=True)
class Circles:
    """One level of the map."""

    centres: Array  # complex
    radii: Array
    ties: csr_array


def lay_out(sizes: Array, ties: csr_array, parents: Sequence[Array]) -> list[Circles]:
    """The circles of each level, finest first. A cluster's radius is the square root of its size.

    `ties` is symmetric, between clusters. `parents[i]` gives each group of level i its row in level i + 1.
    """
    radii = np.sqrt(sizes.astype(np.float64))
    packed = []
    for parent in [*parents, None]:
        aspect = _MAP_ASPECT if parent is None else 1.0
        parent = np.zeros(len(radii), np.int64) if parent is None else parent
        order, bounds = np.argsort(parent, kind="stable"), np.append(0, np.cumsum(np.bincount(parent)))
        gap, by_family = _GAP * np.median(radii), ties[order][:, order]
        offsets, reaches = np.empty(len(radii), np.complex128), np.empty(len(bounds) - 1)
        for number, family in enumerate(starmap(slice, pairwise(bounds))):
            members = order[family]
            offsets[members], reaches[number] = pack(radii[members] + gap, by_family[family, family], aspect)
        packed.append((Circles(offsets, radii, ties), parent))
        radii, ties = reaches + gap, _between_families(ties, parent)

    levels = [packed[-1][0]]
    for level, parent in reversed(packed[:-1]):
        above = levels[0].centres
        levels.insert(0, replace(level, centres=above[parent] + _facing_their_ties(level, parent, above)))
    return levels


def _between_families(ties: csr_array, parent: Array) -> csr_array:
    links = ties.tocoo()
    rows, columns, count = parent[links.row], parent[links.col], parent.max() + 1
    outside = rows != columns
    return csr_array((links.data[outside], (rows[outside], columns[outside])), shape=(count, count))


def _facing_their_ties(level: Circles, parent: Array, above: Array) -> Array:
    """Turn or mirror each family so that its members lie towards the other families that they are tied to."""
    links = level.ties.tocoo()
    bearings = np.sign(above[parent[links.col]] - above[parent[links.row]])  # unit vectors; 0 within a family
    pulls = np.zeros(len(parent), np.complex128)
    np.add.at(pulls, links.row, links.data * bearings)
    # Procrustes in the plane: the best turn is the direction of Σ pull · conj(offset), and its length the fit.
    turned, mirrored = np.zeros((2, len(above)), np.complex128)
    np.add.at(turned, parent, pulls * level.centres.conj())
    np.add.at(mirrored, parent, pulls * level.centres)
    mirror = np.abs(mirrored) > np.abs(turned)
    turns = np.exp(1j * np.angle(np.where(mirror, mirrored, turned)))
    return turns[parent] * np.where(mirror[parent], level.centres.conj(), level.centres)
