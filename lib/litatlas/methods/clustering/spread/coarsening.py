"""Rounds of local moves and contraction, until the graph of groups fits in one task.

A grouping is a name under which each document has a label: the key of a member of its group. Its graph is kept
under `graph_of` that name.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.clustering.graph import graph_among
from litatlas.methods.clustering.spread.parts import Addressed, Parts, Rounds
from litatlas.methods.clustering.spread.ties import Ties, distinct, lists_of
from litatlas.methods.search import Neighbors

DOCUMENTS = "documents"  # the grouping in which each is alone

_FEWEST_TIES = 16  # that a group brings to the one task
_LONGEST_CHAIN = 32  # of moves. Chains are short; this guards against circles that rounding makes


class Grouping(NamedTuple):
    name: str
    tied: int  # how many groups have ties
    weight: float  # of those ties, from both ends


def graph_of(grouping: str) -> str:
    return f"{grouping}.graph"


def spread_graph(rounds: Rounds, shares_of: Callable[[int], tuple[Array, Neighbors]]) -> Grouping:
    """W + Wᵀ, from each part's keys and rows of W."""
    parts = rounds.parts

    def send(part: int) -> Addressed:
        keys, shares = shares_of(part)
        ties = Ties.summed(keys, np.ones(len(keys)), shares)
        parts.save(DOCUMENTS, part, keys=ties.keys, labels=ties.keys)
        back = Ties(ties.others, np.zeros(len(ties.others), np.int64), ties.keys, ties.matrix.T.tocsr())
        return pa.concat_tables([ties.table(), back.table()]), parts.owners(np.append(ties.keys, back.keys))

    return _save_graph(rounds, DOCUMENTS, send)


def contract(rounds: Rounds, name: str) -> Grouping:
    """Make a grouping's graph."""
    parts = rounds.parts

    def send(part: int) -> Addressed:
        ties = parts.ties(graph_of(DOCUMENTS), part)
        groups = ties.grouped(parts.look_up(name, ties.keys), parts.look_up(name, ties.others))
        return groups.table(), parts.owners(groups.keys)

    return _save_graph(rounds, name, send)


def _save_graph(rounds: Rounds, name: str, send: Callable[[int], Addressed]) -> Grouping:
    parts = rounds.parts

    def receive(part: int, rows: pa.Table) -> tuple[int, float]:
        ties = Ties.of_table(rows)
        parts.save_ties(graph_of(name), part, ties)
        return int((np.diff(ties.matrix.indptr) > 0).sum()), ties.matrix.data.sum(dtype=np.float64)

    tied, weight = np.sum(rounds.exchange(send, receive), axis=0)
    return Grouping(name, int(tied), float(weight))


def coarsen(rounds: Rounds, grouping: Grouping, most_edges: int) -> Grouping:
    """A round at least halves the number of groups that have ties."""
    while grouping.tied * _FEWEST_TIES > most_edges:
        grouping = contract(rounds, _join_densest(rounds, grouping.name))
    return grouping


def _join_densest(rounds: Rounds, name: str) -> str:
    """Every group moves to the neighbour that it is most densely tied to, and on with it if that moves too."""
    parts, moves, joined = rounds.parts, f"{name}.moves", f"{name}.joined"

    def choose(part: int) -> None:
        ties = parts.ties(graph_of(name), part)
        parts.save(moves, part, keys=ties.keys, labels=ties.best(_densities(parts, name, ties), ties.keys))

    def follow(part: int) -> None:
        documents = parts.load(name, part)
        before, places = distinct(documents["labels"])
        at = parts.look_up(moves, before)
        # Density rises along a chain, so it ends in two groups that choose each other.
        for _ in range(_LONGEST_CHAIN):
            if np.array_equal(after := parts.look_up(moves, at), before):
                break
            before, at = at, after
        parts.save(joined, part, keys=documents["keys"], labels=np.minimum(before, at)[places])

    rounds.map(choose)
    rounds.map(follow)
    return joined


def in_one_task[Result](
    rounds: Rounds,
    grouping: Grouping,
    most_edges: int,
    work: Callable[[Array, Array, csr_array], Result],
    only_tied: bool,
) -> Result:
    """Run `work(keys, sizes, graph)` on the groups, each with as many of its densest ties as there is room for."""
    parts, most = rounds.parts, max(most_edges // max(grouping.tied, 1), _FEWEST_TIES)

    def send(part: int) -> pa.Table:
        ties = parts.ties(graph_of(grouping.name), part)
        wanted = np.diff(ties.matrix.indptr) > 0 if only_tied else ties.keys >= 0
        return ties.pruned(_densities(parts, grouping.name, ties), most).table().filter(wanted)

    def receive(rows: pa.Table) -> Result:
        rows = rows.sort_by("key")
        keys, sizes = rows["key"].to_numpy(), rows["size"].to_numpy().astype(np.float64)
        graph = graph_among(keys, lists_of(rows))
        del rows
        return work(keys, sizes, graph.maximum(graph.T))

    return rounds.gather(send, receive)


def _densities(parts: Parts, name: str, ties: Ties) -> Array:
    """Each tie's weight for every document of the group that it leads to."""
    return ties.matrix.data / parts.look_up(graph_of(name), ties.others, "sizes")[ties.matrix.indices]
