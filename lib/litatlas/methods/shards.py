"""How an iterative method sees its data, so that it is written once for one task and for a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from scipy.sparse import csr_array


class Shards(Protocol):
    """The rows of one matrix, split into shards that are each a random sample of them."""

    def __len__(self) -> int: ...

    def map[Result](
        self, task: Callable[[int, csr_array, Any], Result], shared: Any = None
    ) -> Iterator[Result]:
        """Run `task(shard number, its rows, shared)` on each shard: one round. Results come in shard order.

        `task` must pickle and leave `shared`, which is sent once to each worker, unchanged.
        """
        ...

    def first(self, count: int) -> Shards:
        """At most so many of them: a smaller random sample."""
        ...


@dataclass(frozen=True)
class LocalShards:
    """Shards that one process holds: a fit that is small enough runs whole inside one task."""

    matrices: Sequence[csr_array]

    def __len__(self) -> int:
        return len(self.matrices)

    def map[Result](
        self, task: Callable[[int, csr_array, Any], Result], shared: Any = None
    ) -> Iterator[Result]:
        return (task(number, matrix, shared) for number, matrix in enumerate(self.matrices))

    def first(self, count: int) -> Shards:
        return LocalShards(self.matrices[:count])
