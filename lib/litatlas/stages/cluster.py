"""Clusters each method's neighbour graph: in one task if it fits, and otherwise spread over many."""

from collections.abc import Callable
from functools import partial

import numpy as np

from litatlas.arrays import Array
from litatlas.keys import slots_of
from litatlas.methods.clustering.graph import both_ways, graph_among, strongest_shares
from litatlas.methods.clustering.partition import cluster_graph
from litatlas.methods.clustering.spread.partition import cluster_spread, part_count
from litatlas.methods.clustering.spread.parts import Parts, Rounds
from litatlas.methods.registry import Method
from litatlas.methods.search import Neighbors
from litatlas.settings.cluster import ClusterSettings
from litatlas.spark import tasks
from litatlas.stages.brought import clustering_step
from litatlas.stages.context import Context
from litatlas.stages.lasting import Numbered, write_lasting_clusters
from litatlas.stages.placing import place_changed
from litatlas.stages.step import Plan, Step, Summary
from litatlas.workspace.readers import neighbors_of
from litatlas.workspace.schemas.results import CLUSTER_CHANGES, CLUSTERS, NEIGHBORS
from litatlas.workspace.snapshot import Snapshot

_PIECE_DOCUMENTS = 100_000

_Outcome = tuple[float, float, list[str]]  # size, resolution, notes
_LevelsOf = Callable[[Array], list[Array]]  # a shard's keys to their clusters, areas and fields


def steps(plan: Plan) -> list[Step]:
    ours = [
        Step(
            f"cluster/{method.name}",
            partial(_cluster, method),
            [NEIGHBORS.of(method.name)],
            [CLUSTERS.of(method.name), CLUSTER_CHANGES.of(method.name)],
            {"cluster": plan.settings.cluster, "seed": plan.settings.seed},
            revision=2,
            update=partial(place_changed, method),
        )
        for method in plan.methods
        if method.has_neighbors
    ]
    return ours + [clustering_step(name, path) for name, path in plan.settings.evaluate.clusterings.items()]


def _cluster(method: Method, context: Context) -> Summary:
    table = context.inputs.table(NEIGHBORS.of(method.name))
    shards, parts = context.shards_for(len(table)), part_count(len(table), context.settings.cluster)
    (size, resolution, notes), levels_of = (
        _in_one_task(method, context, table) if parts == 1 else _in_parts(method, context, table, parts)
    )

    def numbered(shard: int) -> Numbered:
        documents = table.shard(shard, shards, ["slot", "key"])
        return documents, levels_of(documents["key"].to_numpy())

    summary, _ = write_lasting_clusters(context, method.name, numbered, shards)
    context.notes += [f"{method.name}: {note}" for note in notes]
    return {"size": size, "resolution": resolution, "parts": parts, **summary}


def _in_one_task(method: Method, context: Context, table: Snapshot) -> tuple[_Outcome, _LevelsOf]:
    settings, seed, scratch = context.settings.cluster, context.settings.seed, context.scratch

    def task(_: int) -> _Outcome:
        found = cluster_graph(
            both_ways(graph_among(*_shares(method, settings, table, 1, 0))), settings, seed, method.consensus
        )
        slots = table.read(["slot"])["slot"].to_numpy()
        scratch.save_arrays("found", {"slots": slots, "levels": np.array(found[:3])})
        return found.size, found.resolution, found.notes

    def levels_of(keys: Array) -> list[Array]:
        found = scratch.load_arrays("found")
        first = np.searchsorted(found["slots"], slots_of(keys[:1])).sum()
        return list(found["levels"][:, first : first + len(keys)])

    return context.map(task, [0])[0], levels_of


def _in_parts(method: Method, context: Context, table: Snapshot, parts: int) -> tuple[_Outcome, _LevelsOf]:
    settings, seed = context.settings.cluster, context.settings.seed
    rounds = Rounds(Parts(context.scratch, parts), context.map, partial(tasks.exchange_rows, context.spark))
    shares_of = partial(_shares, method, settings, table, parts)
    found = cluster_spread(rounds, shares_of, len(table), settings, seed, method.consensus)
    return (found.size, found.resolution, found.notes), found.levels


def _shares(
    method: Method, settings: ClusterSettings, table: Snapshot, parts: int, part: int
) -> tuple[Array, Neighbors]:
    """A part's keys and rows of W. The table is read in pieces, to save memory."""
    count = 1 + len(table) // (parts * _PIECE_DOCUMENTS)
    keys, pieces = [], []
    for piece in range(part * count, (part + 1) * count):
        rows = table.shard(piece, parts * count, ["key", "neighbors", "scores"])
        keys.append(rows["key"].to_numpy())
        pieces.append(
            strongest_shares(neighbors_of(rows), settings, method.edge_power, method.edges_by_strength)
        )
    offsets, others, shares = zip(*pieces, strict=True)
    ends = np.cumsum(np.concatenate([[0], *map(np.diff, offsets)]))
    return np.concatenate(keys), Neighbors(ends, np.concatenate(others), np.concatenate(shares))
