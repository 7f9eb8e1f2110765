"""Where a spread graph is kept, and how rounds of tasks run on it.

A part is a range of slots, so a key's part follows from the key, and no one needs a map of all the keys.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from litatlas.arrays import Array, locate
from litatlas.keys import shard_of, slots_of
from litatlas.methods.checkpoints import Checkpoints
from litatlas.methods.clustering.spread.ties import Ties

Addressed = tuple[pa.Table, Array]  # rows, and the part that each is for


@dataclass(frozen=True)
class Parts:
    """Named sets of files, one for each part. It pickles.

    No round writes a name that it reads, so a task may be run twice.
    """

    files: Checkpoints
    count: int

    def owners(self, keys: Array) -> Array:
        return shard_of(slots_of(keys), self.count)

    def save(self, name: str, part: int, **arrays: Array) -> None:
        self.files.save_arrays(f"{name}.{part}", arrays)

    def load(self, name: str, part: int) -> dict[str, Array]:
        return self.files.load_arrays(f"{name}.{part}")

    def save_ties(self, name: str, part: int, ties: Ties) -> None:
        matrix = {"data": ties.matrix.data, "indices": ties.matrix.indices, "indptr": ties.matrix.indptr}
        self.save(name, part, keys=ties.keys, sizes=ties.sizes, others=ties.others, **matrix)

    def ties(self, name: str, part: int) -> Ties:
        saved = self.load(name, part)
        shape = len(saved["keys"]), len(saved["others"])
        matrix = csr_array((saved["data"], saved["indices"], saved["indptr"]), shape=shape)
        return Ties(saved["keys"], saved["sizes"], saved["others"], matrix)

    def publish(self, name: str, keys: Array, **values: Array) -> None:
        """From one task, save values for any rising keys, each in its own part."""
        for part, rows in enumerate(self._by_part(keys)):
            self.save(name, part, keys=keys[rows], **{label: each[rows] for label, each in values.items()})

    def look_up(self, name: str, keys: Array, label: str = "labels") -> Array:
        """Each key's value, or -1, reading one part at a time."""
        values = np.full(len(keys), -1)
        for part, rows in enumerate(self._by_part(keys)):
            if len(rows):
                saved = self.load(name, part)
                places = locate(saved["keys"], keys[rows])
                values[rows[places >= 0]] = saved[label][places[places >= 0]]
        return values

    def _by_part(self, keys: Array) -> list[Array]:
        owners = self.owners(keys)
        order = np.argsort(owners.astype(np.uint16), kind="stable")  # 16 bits are sorted in linear time
        return np.split(order, np.cumsum(np.bincount(owners, minlength=self.count))[:-1])


@dataclass(frozen=True)
class Rounds:
    """On the driver. `run` and `shuffle` do what `spark.tasks.run_tasks` and `exchange_rows` do."""

    parts: Parts
    run: Callable[[Callable[[int], Any], Sequence[int]], list[Any]]
    shuffle: Callable[[Callable[[int], Addressed], Callable[[int, pa.Table], Any], int, int], list[Any]]

    def map[Result](self, task: Callable[[int], Result]) -> list[Result]:
        """A task for each part."""
        return self.run(task, range(self.parts.count))

    def exchange[Result](
        self, send: Callable[[int], Addressed], receive: Callable[[int, pa.Table], Result]
    ) -> list[Result]:
        """Each part sends rows to any parts. Then each part receives its rows, in order of sender."""
        return self.shuffle(send, receive, self.parts.count, self.parts.count)

    def gather[Result](
        self, send: Callable[[int], pa.Table], receive: Callable[[pa.Table], Result]
    ) -> Result:
        """Each part sends rows to one task."""

        def addressed(part: int) -> Addressed:
            return (rows := send(part)), np.zeros(len(rows), np.int32)

        return self.shuffle(addressed, lambda _, rows: receive(rows), 1, self.parts.count)[0]
