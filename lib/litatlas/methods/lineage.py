"""Lasting cluster ids: a new clustering takes over the old one's ids by overlap of members."""

from typing import NamedTuple

import numpy as np

from litatlas.arrays import Array

LEAST_OVERLAP = 0.25  # of each of the two clusters, among the documents that both clusterings have
MOST = 0.5
_SPAN = 1 << 32


class Event(NamedTuple):
    event: str  # birth, split (from `other`), merge (into `other`) or end
    cluster: int
    other: int | None
    documents: int


class Lineage(NamedTuple):
    ids: Array  # of each new cluster
    next_id: int
    events: list[Event]


class Overlaps(NamedTuple):
    """How many documents have each pair of old id and new number, where -1 is none. Shards' add up."""

    pairs: Array  # int64, rising: (old + 1) · 2³² + new + 1
    documents: Array

    @classmethod
    def between(cls, before: Array, after: Array, gone: Array) -> Overlaps:
        """Today's documents' old ids and new numbers, and the old ids of the documents that have gone."""
        olds, news = np.append(before, gone).astype(np.int64), np.append(after, np.full(len(gone), -1))
        return cls(*np.unique((olds + 1) * _SPAN + news + 1, return_counts=True))

    def plus(self, other: Overlaps) -> Overlaps:
        pairs, places = np.unique(np.append(self.pairs, other.pairs), return_inverse=True)
        return Overlaps(pairs, _totals(places, np.append(self.documents, other.documents)))


def carry_over(overlaps: Overlaps, next_id: int) -> Lineage:
    """Ids from `next_id` up were never used."""
    order = np.argsort(-overlaps.documents, kind="stable")
    olds, news = np.array(np.divmod(overlaps.pairs[order], _SPAN)) - 1
    documents = overlaps.documents[order]
    old_sizes, sizes = _totals(olds, documents), _totals(news, documents)
    both = (olds >= 0) & (news >= 0)
    olds, news, documents = olds[both], news[both], documents[both]
    old_shared, new_shared = _totals(olds, documents), _totals(news, documents)
    # Most pairs share a stray document or two, and can decide nothing.
    telling = documents >= LEAST_OVERLAP * np.minimum(old_shared[olds], new_shared[news])
    links = np.column_stack([olds, news, documents])[telling].tolist()

    ids, inherited = np.full(len(sizes), -1), set()
    for old, new, overlap in links:
        if (
            ids[new] < 0
            and old not in inherited
            and overlap >= LEAST_OVERLAP * max(old_shared[old], new_shared[new])
        ):
            ids[new] = old
            inherited.add(old)
    born = np.flatnonzero(ids < 0)
    ids[born] = next_id + np.arange(len(born))

    parents = {new: old for old, new, overlap in links if overlap > MOST * sizes[new]}
    heirs = {old: int(ids[new]) for old, new, overlap in links if overlap > MOST * old_sizes[old]}
    events = [
        Event("split" if new in parents else "birth", int(ids[new]), parents.get(new), int(sizes[new]))
        for new in born.tolist()
    ]
    events += [
        Event("merge" if old in heirs else "end", old, heirs.get(old), int(old_sizes[old]))
        for old in np.flatnonzero(old_sizes).tolist()
        if old not in inherited
    ]
    return Lineage(ids, next_id + len(born), events)


def _totals(labels: Array, documents: Array) -> Array:
    return np.bincount(labels + 1, documents)[1:].astype(np.int64)
