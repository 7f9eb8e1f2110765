"""What the similarity stage asks of a method: pack targets into blocks, and search blocks for queries."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import pyarrow as pa

from litatlas.arrays import Array

# Named arrays, so that a block can be written to a file once and memory-mapped by every task.
Block = dict[str, Array]


@dataclass(frozen=True, eq=False)
class CorpusStatistics:
    """One field's fit: all that a weighting may know of the corpus."""

    documents: int  # N, with the documents that have no terms
    mean_length: float  # the sum of all counts over N
    frequencies: Array  # int64 (terms,): in how many documents each term stands
    terms: pa.Array  # string (terms,)


class Neighbors(NamedTuple):
    """Query i's neighbours are `keys[offsets[i]:offsets[i + 1]]`, best first, ties to the lower key.

    A query is never its own neighbour, and only positive scores count, so a list may be short or empty.
    """

    offsets: Array  # int64 (queries + 1,)
    keys: Array  # int64
    scores: Array  # float32


class Search(Protocol):
    """Built on the driver and pickled to tasks. `rows` are a shard's counts or model vectors, one per key."""

    def pack(self, rows: Any, keys: Array) -> list[Block]:
        """Index any number of targets. Keys come in no particular order."""
        ...

    def search(self, rows: Any, keys: Array, blocks: Iterable[Block], k: int) -> Neighbors:
        """Stream the blocks past the queries, once, and keep each query's best k."""
        ...


@runtime_checkable
class PrunedSearch(Search, Protocol):
    """A search that may miss neighbours. The stage measures its recall on a sample, and may widen it."""

    @property
    def target_recall(self) -> float: ...

    def exact(self) -> Search:
        """The search that this one approximates. It reads the same blocks."""
        ...

    def widened(self) -> Search:
        """A slower search of the same blocks that misses less. Widening ends at an exact search."""
        ...
