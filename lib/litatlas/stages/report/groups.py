"""A clustering's groups, which are its clusters, areas and fields, and the task that each is sent to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, Column, list_column, locate
from litatlas.stages.context import Context
from litatlas.stages.tallies import counted, summed
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.results import CLUSTERS, LEVELS
from litatlas.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Grouping:
    """A clustering with its corpus, as tasks see it. A group is known by its row in these arrays."""

    documents: Snapshot
    clusters: Snapshot
    shards: int
    starts: Array  # of each level's rows, finest first, and their end
    numbers: Array  # rising within a level
    parents: Array  # the row of the group above, or -1
    sizes: Array

    @classmethod
    def of(cls, context: Context, name: str) -> Self:
        clusters = context.inputs.table(CLUSTERS.of(name))
        paths = summed(map(counted, clusters.pieces(LEVELS)))
        starts, numbers, rows = [0], [], np.full((len(LEVELS) + 1, len(paths)), -1, np.int32)
        for depth, level in enumerate(LEVELS):
            numbers.append(np.unique(paths[level].drop_null().to_numpy()))
            rows[depth] = _rows_of(paths[level], numbers[-1], starts[-1])
            starts.append(starts[-1] + len(numbers[-1]))
        known, parents = rows[:-1] >= 0, np.empty(starts[-1], np.int32)
        parents[rows[:-1][known]] = rows[1:][known]
        sizes = np.bincount(rows[:-1][known], np.broadcast_to(paths["size"], known.shape)[known])
        corpus = context.inputs.table(DOCUMENTS), clusters, context.shards_for(len(clusters))
        return cls(*corpus, np.array(starts), np.concatenate(numbers), parents, sizes.astype(np.int64))

    def __len__(self) -> int:
        return len(self.numbers)

    def depths(self, groups: Array) -> Array:
        """Their places in `LEVELS`."""
        return np.searchsorted(self.starts, groups, "right") - 1

    def described(self, groups: Array) -> pa.Table:
        """level, cluster, parent (by its number) and size."""
        parents = self.parents[groups]
        columns = {
            "level": pa.array(LEVELS).take(self.depths(groups)),
            "cluster": self.numbers[groups],
            "parent": pa.array(self.numbers[parents], mask=parents < 0),
            "size": self.sizes[groups],
        }
        return pa.table(columns)

    def rows_at(self, depth: int, numbers: Column) -> Array:
        """The groups of these numbers at one level, or -1."""
        first, beyond = self.starts[depth : depth + 2]
        return _rows_of(numbers, self.numbers[first:beyond], first)

    def memberships(self, shard: int) -> Array:
        """(levels, documents): each document's group, or -1."""
        clusters = self.clusters.shard(shard, self.shards, LEVELS)
        return np.stack([self.rows_at(depth, numbers) for depth, numbers in enumerate(clusters.columns)])

    def follows_area(self, groups: Array) -> Array:
        return (groups < self.starts[1]) & (self.parents[groups] >= 0)

    def receivers(self, groups: Array) -> Array:
        """Their tasks. A cluster goes where its area does, so it meets its siblings and a paper is sent once."""
        return np.where(self.follows_area(groups), self.parents[groups], groups) % self.shards


def as_lists(groups: Array, owners: Array, values: Column) -> pa.ListArray:
    """A list for each of the rising `groups`. `owners`, which is sorted, gives each value's."""
    offsets = np.append(np.searchsorted(owners, groups), len(owners))
    return list_column(offsets, values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)


def _rows_of(wanted: Column, numbers: Array, first: int) -> Array:
    places = locate(numbers, pc.fill_null(wanted, -1).to_numpy())
    return np.where(places < 0, -1, first + places).astype(np.int32)
