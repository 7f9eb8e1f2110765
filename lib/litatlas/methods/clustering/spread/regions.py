"""Regions: sets of closely tied groups, each of which one task can hold with all of its documents' edges.

The Potts objective is a sum over clusters, so Leiden inside a region raises that of the whole graph.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.keys import SLOT_BITS, shard_of, slots_of
from litatlas.methods.clustering.graph import cluster_ties, graph_among
from litatlas.methods.clustering.ordering import leiden_ranks, ranks_of
from litatlas.methods.clustering.spread.coarsening import DOCUMENTS, Grouping, coarsen, graph_of, in_one_task
from litatlas.methods.clustering.spread.parts import Addressed, Parts, Rounds
from litatlas.methods.clustering.spread.ties import Ties, distinct, lists_of

REGIONS, START = "regions", "start"  # each region's graph, and the clusters that it starts from
_PLACES = "places"


def form_regions(
    rounds: Rounds, clusters: Grouping, documents: int, most_edges: int, resolution: float, seed: list[int]
) -> None:
    """Line the clusters up, like beside like, and cut the line into regions.

    On its way there, each document moves to the cluster where it gains most, in whichever region that is.
    """
    parts, groups = rounds.parts, coarsen(rounds, clusters, most_edges)

    def line_up(keys: Array, sizes: Array, graph: csr_array) -> None:
        ranks = leiden_ranks(graph, sizes, resolution, np.random.default_rng(seed))
        before = np.append(0, np.cumsum(sizes[np.argsort(ranks)]))
        parts.publish(_PLACES, keys, slots=(before[ranks] / before[-1] * (1 << SLOT_BITS)).astype(np.int64))

    def send(part: int) -> Addressed:
        ties = parts.ties(graph_of(DOCUMENTS), part)
        labels = ties.keys if clusters.name == DOCUMENTS else _moved(parts, clusters.name, ties, resolution)
        places = _places(parts, groups.name, ties.keys, parts.look_up(groups.name, labels), documents)
        rows = ties.table().append_column("label", pa.array(labels)).append_column("place", pa.array(places))
        tied = np.diff(ties.matrix.indptr) > 0
        return rows.filter(tied), shard_of(places[tied], parts.count)

    def receive(region: int, rows: pa.Table) -> None:
        keys, labels = rows["key"].to_numpy(), rows["label"].to_numpy()
        order = np.lexsort((labels, rows["place"].to_numpy()))  # neighbours stay in the cache together
        graph = cluster_ties(graph_among(keys, lists_of(rows)), ranks_of(order))
        parts.save_ties(REGIONS, region, Ties(keys[order], np.ones(len(keys)), keys[order], graph))
        parts.save(START, region, unmerged=distinct(labels[order])[1])

    in_one_task(rounds, groups, most_edges, line_up, only_tied=True)
    rounds.exchange(send, receive)


def _moved(parts: Parts, clusters: str, ties: Ties, resolution: float) -> Array:
    own = parts.look_up(clusters, ties.keys)
    votes = Ties.summed(ties.keys, ties.sizes, ties.lists(parts.look_up(clusters, ties.others)))
    fellows = parts.look_up(graph_of(clusters), votes.others, "sizes")[votes.matrix.indices] - votes.reach(
        own
    )
    return votes.best(votes.matrix.data - resolution * fellows, own)


def _places(parts: Parts, grouping: str, keys: Array, groups: Array, documents: int) -> Array:
    """Where on the line each document goes, given its group. The line is as long as the range of slots."""
    places = parts.look_up(_PLACES, groups, "slots")
    places = np.where(places < 0, slots_of(groups), places)  # a group without ties may go anywhere
    # One that would overfill a region, as the followers of a hub may, is strewn over its stretch of the line.
    sizes = parts.look_up(graph_of(grouping), groups, "sizes")
    strewn = (places + slots_of(keys) * sizes // documents) % (1 << SLOT_BITS)
    return np.where(sizes * parts.count > documents, strewn, places)


def publish_clusters(rounds: Rounds, trial: str, label: str, name: str) -> None:
    """Make a grouping of the clusters that the regions saved under `trial` and `label`."""
    parts = rounds.parts

    def send(region: int) -> Addressed:
        keys, numbers = parts.load(REGIONS, region)["keys"], parts.load(trial, region)[label]
        members = np.full(numbers.max(initial=-1) + 2, np.iinfo(np.int64).max)
        np.minimum.at(members, numbers, keys)
        return pa.table({"key": keys, "label": np.where(numbers < 0, -1, members[numbers])}), parts.owners(
            keys
        )

    def receive(part: int, rows: pa.Table) -> None:
        keys = parts.load(DOCUMENTS, part)["keys"]
        labels = rows["label"].take(pc.index_in(keys, rows["key"])).fill_null(-1)
        parts.save(name, part, keys=keys, labels=labels.to_numpy())

    rounds.exchange(send, receive)
