"""Projects the time of `topics_ta` from a short run of the real stage on the whole corpus.

Each model gets a pilot of 40 sweeps, the joining of all shards, a round of no sweeps and a round of three. The
first round is the price of any round, and what the second adds is the price of three sweeps. The peak of memory is
this run's. The projection errs high: sweeps get cheaper as documents shed topics, but all are charged at these
early ones' price; the return of the changes is charged to the sweeps; and pilots are counted one after another.

The search is timed for a sample of queries against all of the short run's vectors, and divided among the cores.
That errs high too: on real abstracts, documents lose up to a fifth of their topics between 50 sweeps and 300.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import pyarrow as pa
from scipy.sparse import csr_array

from benchmarks.harness import timed
from benchmarks.processes import measured
from litatlas.arrays import Array
from litatlas.cli import main
from litatlas.methods.shards import Shards
from litatlas.methods.sparse.search import OverlapSearch
from litatlas.methods.topics.design import Design
from litatlas.methods.topics.fit import Fit
from litatlas.stages import topics
from litatlas.stages.step import Plan, Step
from litatlas.workspace.schemas.topics import TOPIC_VECTORS
from litatlas.workspace.store import View, Workspace

PILOT_SWEEPS, ROUND_SWEEPS, QUERIES, NEIGHBORS = 40, 3, 4000, 20


class Projection(NamedTuple):
    fit: float  # seconds
    search: float
    gigabytes: float
    basis: str


@contextmanager
def logged(log: Path) -> Iterator[None]:
    """Appends the seconds to a file, which tasks can do too."""
    start = time.perf_counter()
    yield
    with log.open("a") as lines:
        print(time.perf_counter() - start, file=lines)


@dataclass(frozen=True)
class TimedShards:
    shards: Shards
    log: Path

    def map(self, *round_: Any) -> Iterator[Any]:
        with logged(self.log):
            yield from self.shards.map(*round_)


@dataclass(frozen=True)
class ShortFit(Fit):
    log: Path

    @property
    def joint_schedule(self) -> list[int]:
        return [0, ROUND_SWEEPS] if self.shards > 1 else []

    def pilot(self, first_shard: csr_array) -> csr_array:
        with logged(self.log):
            return super().pilot(first_shard)

    def together(self, shards: Shards, pilot: csr_array) -> csr_array:
        return super().together(TimedShards(shards, self.log), pilot)


def run_short(folder: Path) -> None:
    """litatlas's command, in which each model leaves its timings in `folder`, and its full schedule beside them."""
    stage_steps = topics.steps

    def short_fit(design: Design, *others: Any) -> Fit:
        log, rounds = folder / f"{design.seed[1]}.log", Fit(design, *others).joint_schedule
        log.with_suffix(".json").write_text(json.dumps([design.priors.size, design.sweeps, rounds]))
        return ShortFit(design._replace(sweeps=PILOT_SWEEPS), *others, log)

    def steps(plan: Plan) -> list[Step]:
        """A revision of its own, so that the step always runs and never passes for the full one."""
        return [replace(step, revision=time.time_ns()) for step in stage_steps(plan)]

    with patch.multiple(topics, Fit=short_fit, steps=steps):
        main()


def remaining(log: Path) -> tuple[float, str]:
    """The seconds that one model's full schedule takes beyond its short one, and how they come about."""
    size, sweeps, rounds = json.loads(log.with_suffix(".json").read_text())
    pilot, *joint = map(float, log.read_text().split())
    seconds = pilot * (sweeps / PILOT_SWEEPS - 1)
    if not rounds:
        return seconds, f"T = {size}: {sweeps:,} sweeps of {pilot / PILOT_SWEEPS:.2g} s"
    _joining, empty, full = joint
    sweep = max(full - empty, 0) / ROUND_SWEEPS
    seconds += (len(rounds) - 2) * empty + (sum(rounds) - ROUND_SWEEPS) * sweep
    return (
        seconds,
        f"T = {size}: {sum(rounds):,} sweeps of {sweep:.2f} s and {len(rounds)} rounds of {empty:.1f} s",
    )


def search_seconds(view: View) -> tuple[float, str]:
    table, summary, search = view.table(TOPIC_VECTORS), view.summary(TOPIC_VECTORS), OverlapSearch()
    sizes, shards = [model["size"] for model in summary["models"]], summary["shards"]

    def vectors(rows: pa.Table) -> tuple[csr_array, Array]:
        return topics.search_rows(sizes, rows), rows["key"].to_numpy().copy()

    queries, keys = vectors(table.shard(shards - 1, shards)[:QUERIES])
    search.search(queries, keys, search.pack(queries, keys), NEIGHBORS)  # loads the kernels
    packing, blocks = timed(
        lambda: [
            block for shard in range(shards) for block in search.pack(*vectors(table.shard(shard, shards)))
        ]
    )
    searching, _ = timed(partial(search.search, queries, keys, blocks, NEIGHBORS))
    cores, each = min(len(os.sched_getaffinity(0)), shards), searching / len(keys)
    basis = f"{each * 1e6:.0f} µs a query, at {queries.nnz / len(keys):.0f} topics a document"
    return (packing + each * len(table)) / cores, basis


def projection(words: Sequence[object], workspace: Path) -> Projection:
    """`words` are litatlas's, for a run in `workspace`."""
    with tempfile.TemporaryDirectory() as folder:
        only = ["--methods", "topics_ta", "--until", "topics"]
        cost = measured([sys.executable, "-m", __name__, folder, *words, *only])
        seconds, bases = zip(*map(remaining, sorted(Path(folder).glob("*.log"))), strict=True)
    search, basis = search_seconds(Workspace(str(workspace)).published())
    basis = f"From a run of {cost.seconds:.0f} s. {'; '.join(bases)}; {basis}"
    return Projection(cost.seconds + sum(seconds), search, cost.gigabytes, basis)


if __name__ == "__main__":
    run_short(Path(sys.argv.pop(1)))
