"""A matrix's shards as scratch files, for methods that pass over them many times."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pyspark.sql import SparkSession
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.shards import LocalShards, Shards
from litatlas.spark.tasks import broadcast, run_dealt, run_tasks
from litatlas.workspace.storage import Folder

_WAVE_SHARDS = 32  # unless there are more cores. One result can be 60 MB


def matrix_arrays(matrix: csr_array) -> dict[str, Array]:
    return {
        "data": matrix.data,
        "indices": matrix.indices,
        "indptr": matrix.indptr,
        "shape": np.array(matrix.shape),
    }


def arrays_matrix(arrays: dict[str, Array]) -> csr_array:
    return csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=tuple(arrays["shape"]))


@dataclass(frozen=True)
class ShardFiles:
    """Pickles, so any task can save or map any shard."""

    folder: Folder
    count: int

    def save(self, shard: int, matrix: csr_array) -> None:
        self.folder.save_arrays(f"rows-{shard}", matrix_arrays(matrix))

    def load(self, shard: int) -> csr_array:
        return arrays_matrix(self.folder.load_arrays(f"rows-{shard}"))

    def local(self) -> LocalShards:
        """All the shards, for a fit that runs whole inside one task."""
        return LocalShards([self.load(shard) for shard in range(self.count)])


@dataclass(frozen=True)
class SparkShards:
    """`methods.shards.Shards` on the driver: a round is a task per shard, unless they are `dealt`."""

    spark: SparkSession
    files: ShardFiles
    dealt: bool = False  # several shards to a task, for rounds that do little with each

    def __len__(self) -> int:
        return self.files.count

    def map[Result](
        self, task: Callable[[int, csr_array, Any], Result], shared: Any = None
    ) -> Iterator[Result]:
        files = self.files
        cores = self.spark.sparkContext.defaultParallelism
        run, per_core = (run_dealt, 6) if self.dealt else (run_tasks, min(max(_WAVE_SHARDS // cores, 1), 6))
        # In waves, so that the driver holds the results of a few shards per core, not those of all.
        wave = per_core * cores
        with broadcast(self.spark, shared) as sent:
            for first in range(0, files.count, wave):
                shards = range(files.count)[first : first + wave]
                yield from run(self.spark, lambda shard: task(shard, files.load(shard), sent.value), shards)

    def first(self, count: int) -> Shards:
        return replace(self, files=replace(self.files, count=min(count, self.files.count)))
