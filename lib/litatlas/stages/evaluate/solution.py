"""A clustering that is being scored, and what each family of measures gives back."""

from dataclasses import dataclass, field
from typing import Self

import pyarrow as pa

from litatlas.arrays import Array
from litatlas.stages.context import Context
from litatlas.stages.step import Summary
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.results import CLUSTERS, CURVES
from litatlas.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Solution:
    """A clustering with its corpus, as tasks see it."""

    clusters: Snapshot
    documents: Snapshot
    shards: int

    @classmethod
    def of(cls, context: Context, name: str) -> Self:
        clusters = context.inputs.table(CLUSTERS.of(name))
        return cls(clusters, context.inputs.table(DOCUMENTS), context.shards_for(len(clusters)))

    def members(self, shard: int) -> tuple[Array, Array]:
        """Each document's key, and its cluster or -1."""
        rows = self.clusters.shard(shard, self.shards, ["key", "cluster"])
        return rows["key"].to_numpy(), rows["cluster"].fill_null(-1).to_numpy()


@dataclass(frozen=True)
class Measures:
    scores: dict[str, Array]  # the value, NaN if there is none, and then its replicates
    curves: list[pa.Table] = field(default_factory=list)
    summary: Summary = field(default_factory=dict)


def curve_rows(name: str, x: Array, y: Array, clusters: Array) -> pa.Table:
    return CURVES.conform(pa.table({"curve": pa.repeat(name, len(x)), "x": x, "y": y, "clusters": clusters}))
