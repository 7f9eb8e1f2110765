"""Places each clustering's groups on a map, by the related-article links that run between them."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from litatlas.arrays import Array, Column, list_column, list_offsets, list_values, row_numbers
from litatlas.keys import shard_of, slots_of
from litatlas.methods.layout.nesting import lay_out
from litatlas.methods.layout.ties import both_ways, count_pairs, grid_links, strongest
from litatlas.spark.tasks import exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.report.groups import Grouping
from litatlas.stages.spool import Spool, light_shards
from litatlas.stages.step import Plan, Step, Summary
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.layout import LAYOUT
from litatlas.workspace.schemas.results import CLUSTERS, NEIGHBORS
from litatlas.workspace.schemas.som import SOM_NEURONS
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.snapshot import Snapshot

_LINKS = 10  # of each paper's related articles
_LISTED_TIES = 10
_KEPT_TIES = 30  # for each cluster: all of them would be nearly as many as the links


def steps(plan: Plan) -> list[Step]:
    if not plan.methods:
        return []
    evidence: dict[str, list[Table]] = {
        method.name: [NEIGHBORS.of(method.name) if method.has_neighbors else SOM_NEURONS]
        for method in plan.methods
    } | {name: [] for name in plan.settings.evaluate.clusterings}
    return [
        Step(
            f"report/layout/{name}",
            partial(_place, name),
            [DOCUMENTS, CLUSTERS.of(name), *tables],
            [LAYOUT.of(name)],
            revision=2,
            update=partial(_keep, name),
        )
        for name, tables in evidence.items()
    ]


def _place(name: str, context: Context) -> Summary:
    grouping = Grouping.of(context, name)
    rows = _placed(grouping, _ties(name, context, grouping)) if len(grouping) else LAYOUT.schema.empty_table()
    context.write(LAYOUT.of(name), rows)
    return {}


def _keep(name: str, context: Context) -> Summary:
    """The map stands still between fits, unless papers have come to a group that had none."""
    grouping, known = (
        Grouping.of(context, name),
        context.earlier.table(LAYOUT.of(name)).read(["level", "cluster"]),
    )
    unplaced = grouping.described(np.arange(len(grouping))).join(
        known, known.column_names, join_type="left anti"
    )
    return _place(name, context) if len(unplaced) else {}


def _placed(grouping: Grouping, ties: csr_array) -> pa.Table:
    levels = [np.arange(first, beyond) for first, beyond in pairwise(grouping.starts) if beyond > first]
    parents = [grouping.parents[finer] - coarser[0] for finer, coarser in pairwise(levels)]
    tables = []
    for groups, circles in zip(levels, lay_out(grouping.sizes[levels[0]], ties, parents), strict=True):
        rows, (offsets, others, strengths) = grouping.described(groups), strongest(circles.ties, _LISTED_TIES)
        columns = {
            "level": rows["level"],
            "cluster": rows["cluster"],
            "x": circles.centres.real,
            "y": circles.centres.imag,
            "radius": circles.radii,
            "ties": list_column(offsets, grouping.numbers[groups][others]),
            "strengths": list_column(offsets, strengths.astype(np.float32)),
        }
        tables.append(pa.table(columns))
    return pa.concat_tables(tables)


def _ties(name: str, context: Context, grouping: Grouping) -> csr_array:
    """Between the finest groups."""
    inputs, clusters = context.inputs, int(grouping.starts[1])
    if inputs.has(SOM_NEURONS):
        grid = grouping.rows_at(0, inputs.table(SOM_NEURONS).read(["cluster"])["cluster"])
        return grid_links(grid.reshape(math.isqrt(len(grid)), -1), clusters)
    if inputs.has(NEIGHBORS.of(name)):
        return _linked(context, grouping, inputs.table(NEIGHBORS.of(name)), clusters)
    return csr_array((clusters, clusters), dtype=np.int64)


def _linked(context: Context, grouping: Grouping, neighbors: Snapshot, clusters: int) -> csr_array:
    """A link goes to its target's shard to learn that end's cluster, and then to each end's task to be counted."""
    shards, ends = light_shards(grouping.shards), Spool(context.scratch, "ends")

    def members(shard: int) -> tuple[Column, Array]:
        rows = grouping.clusters.shard(shard, shards, ["key", "cluster"])
        return rows["key"], grouping.rows_at(0, rows["cluster"])

    def by_target(shard: int) -> tuple[pa.Table, Array]:
        related = pc.list_slice(neighbors.shard(shard, shards, ["neighbors"])["neighbors"], 0, _LINKS)
        sources, keys = members(shard)[1][row_numbers(list_offsets(related))], list_values(related)
        return pa.table({"source": sources, "key": keys}), shard_of(slots_of(keys), shards)

    def look_up(shard: int, links: pa.Table) -> None:
        keys, cluster = members(shard)
        targets = np.append(cluster, np.int32(-1))[pc.index_in(links["key"], keys).fill_null(-1).to_numpy()]
        ends.save(shard, pa.table(both_ways(links["source"].to_numpy(), targets), ["own", "other"]))

    def by_cluster(shard: int) -> tuple[pa.Table, Array]:
        links = ends.load(shard)
        return links, links["own"].to_numpy() % shards

    def count(_: int, links: pa.Table) -> tuple[Array, Array, Array]:
        own, other = (column.to_numpy() for column in links)
        offsets, others, strengths = strongest(count_pairs(own, other, clusters), _KEPT_TIES)
        return row_numbers(offsets), others, strengths

    exchange_rows(context.spark, by_target, look_up, shards)
    found = exchange_rows(context.spark, by_cluster, count, shards)
    own, other, strengths = map(np.concatenate, zip(*found, strict=True))
    ties = csr_array((strengths, (own, other)), shape=(clusters, clusters))
    return ties.maximum(ties.T)
