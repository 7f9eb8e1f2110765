"""A night's new and revised documents join the clusters of their neighbours. No other document moves."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.keys import slots_of
from litatlas.methods.registry import Method
from litatlas.methods.updating import placed
from litatlas.stages.context import Context
from litatlas.stages.step import Summary
from litatlas.workspace.readers import neighbors_of
from litatlas.workspace.schemas.results import CLUSTERS, LEVELS, NEIGHBORS
from litatlas.workspace.snapshot import Snapshot


def place_changed(method: Method, context: Context) -> Summary:
    """A document that is tied only to other newcomers waits for a round, and then follows them."""
    clusters, lists = CLUSTERS.of(method.name), context.inputs.table(NEIGHBORS.of(method.name))
    place = partial(_place, context.earlier.table(clusters), lists, method.edge_power)
    settled, waiting = clusters.schema.empty_table(), context.changes.changed
    while len(waiting):
        batches = np.array_split(np.arange(len(waiting)), context.shards_for(len(waiting)))
        found = pa.concat_tables(context.map(partial(place, settled), [*map(waiting.take, batches)]))
        if not len(found):
            break
        settled = pa.concat_tables([settled, found])
        waiting = waiting.filter(pc.invert(pc.is_in(waiting["key"], found["key"])))

    def with_levels(documents: pa.Table) -> pa.Table:
        return _like(documents, settled.take(pc.index_in(documents["key"], settled["key"])))

    context.patch_changed(clusters, lists, with_levels, ["slot", "key"])
    return {}


def _place(old: Snapshot, lists: Snapshot, power: float, settled: pa.Table, waiting: pa.Table) -> pa.Table:
    """The rows of those that can be placed. Only their own and their neighbours' old rows are read."""
    rows = lists.rows_of(waiting)
    neighbors = neighbors_of(rows)
    keys = np.union1d(neighbors.keys, rows["key"].to_numpy())
    known = pa.concat_tables([settled, old.rows_of(pa.table({"slot": slots_of(keys), "key": keys}))])
    own, theirs = (known.take(pc.index_in(each, known["key"])) for each in (rows["key"], neighbors.keys))
    was, clusters = (each["cluster"].fill_null(-1).to_numpy() for each in (own, theirs))
    members = placed(was, neighbors, clusters, power)
    return _like(rows.filter(members >= 0), theirs.take(members[members >= 0]))


def _like(documents: pa.Table, members: pa.Table) -> pa.Table:
    """Each document, in the cluster, area and field of the member beside it."""
    levels = {level: members[level] for level in LEVELS}
    return pa.table({"slot": documents["slot"], "key": documents["key"], **levels})
