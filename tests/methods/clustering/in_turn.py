"""A spread clustering whose tasks take turns in this process."""

import numpy as np
import pyarrow as pa

from litatlas.methods.clustering.graph import strongest_shares
from litatlas.methods.clustering.partition import Clustering
from litatlas.methods.clustering.spread.partition import cluster_spread, part_count
from litatlas.methods.clustering.spread.parts import Parts, Rounds
from litatlas.methods.search import Neighbors
from tests.methods.checkpointing import MemoryCheckpoints


def _run(task, items):
    return [task(item) for item in items]


def _shuffle(send, receive, count, senders):
    tables, receivers = zip(*map(send, range(senders)), strict=True)
    rows, receivers = pa.concat_tables(tables), np.concatenate(receivers)
    return [receive(number, rows.filter(receivers == number)) for number in range(count)]


def cluster_in_turn(keys, neighbors, settings, seed, power=1, by_strength=False, consensus=False, files=None):
    parts = Parts(files or MemoryCheckpoints(), part_count(len(keys), settings))
    shares = strongest_shares(neighbors, settings, power, by_strength)
    lengths = np.diff(shares.offsets)

    def shares_of(part):
        rows = parts.owners(keys) == part
        entries, offsets = np.repeat(rows, lengths), np.append(0, np.cumsum(lengths[rows]))
        return keys[rows], Neighbors(offsets, shares.keys[entries], shares.scores[entries])

    found = cluster_spread(Rounds(parts, _run, _shuffle), shares_of, len(keys), settings, seed, consensus)
    return Clustering(*found.levels(keys), found.size, found.resolution, found.notes)
