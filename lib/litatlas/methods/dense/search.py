"""The searches among dense vectors, and the choice between them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil, isqrt

import numpy as np

from litatlas.arrays import Array, unit_vectors
from litatlas.methods.dense.directions import fit_directions
from litatlas.methods.dense.strips import Strips, join
from litatlas.methods.search import Block, Neighbors, Search
from litatlas.settings.lsa import LsaSettings

DIRECTIONS = 256
_FITTED = 20_000  # vectors


def dense_search(sample: Array, documents: int, settings: LsaSettings, seed: int) -> Search:
    """The search for a corpus of `documents`. `sample` is a random sample of its vectors, such as one shard."""
    sample = np.unique(
        _prepared(sample, settings.cosine), axis=0
    )  # sorted, so that their order does not matter
    # Under the dot product it is the long vectors whose bounds matter.
    ranks = (
        np.random.default_rng(seed).random(len(sample)) if settings.cosine else -np.square(sample).sum(axis=1)
    )
    sample = sample[np.argsort(ranks, kind="stable")[:_FITTED]]
    count = min(DIRECTIONS, len(sample), 2 * isqrt(len(sample)))
    directions = fit_directions(sample, count, seed) if count else np.zeros((1, sample.shape[1]), np.float32)
    if documents <= settings.exact_up_to or settings.recall == 1:
        return DenseSearch(settings.cosine, directions)
    return NarrowedSearch(settings.cosine, directions, 1, settings.recall)


@dataclass(frozen=True, eq=False)
class DenseSearch:
    """The exact top k by dot product or cosine, whatever the directions. Rows are (documents, dimensions)."""

    cosine: bool
    directions: Array
    probes: int | None = None

    def pack(self, rows: Array, keys: Array) -> list[Block]:
        return [Strips.of(_prepared(rows, self.cosine), keys, self.directions)._asdict()] if len(keys) else []

    def search(self, rows: Array, keys: Array, blocks: Iterable[Block], k: int) -> Neighbors:
        strips = (Strips(**block) for block in blocks)
        return join(_prepared(rows, self.cosine), keys, strips, k, self.directions, self.probes)


@dataclass(frozen=True, eq=False)
class NarrowedSearch(DenseSearch):
    """Sure to find only the neighbours in the `probes` directions that lie nearest to a query."""

    probes: int = 1
    target_recall: float = 1.0

    def exact(self) -> Search:
        return DenseSearch(self.cosine, self.directions)

    def widened(self) -> Search:
        probes = ceil(1.5 * self.probes)
        return replace(self, probes=probes) if probes < len(self.directions) else self.exact()


def _prepared(rows: Array, cosine: bool) -> Array:
    vectors = np.ascontiguousarray(rows, np.float32)
    return unit_vectors(vectors) if cosine else vectors
