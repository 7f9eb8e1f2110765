"""Fitting one model in rounds, each of which ends in a checkpoint.

The first shard is sampled alone, which is exact, and for a small corpus that is all. Any other shards are then
folded into that pilot model, and all sample on together, each seeing the others' counts as they were when the
round began. From a random start instead, such stale counts leave the fit well behind the exact sampler's.

A round depends only on the topics that the last one saved and on its own seed. So a fit that is interrupted
and resumed ends just as one that was not.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.checkpoints import Checkpoints
from litatlas.methods.shards import Shards
from litatlas.methods.topics.chain import Chain
from litatlas.methods.topics.design import Design

_PILOT_ROUND_SWEEPS = 50
_JOINING_SWEEPS = 4
_LEAST_ROUND_SWEEPS = 3


@dataclass(frozen=True)
class Fit:
    """Run `pilot` in a task and then `together` on the driver. Either takes up where it was stopped."""

    design: Design
    shards: int
    most_rounds: int
    checkpoints: Checkpoints  # this model's own

    def pilot(self, first_shard: csr_array) -> csr_array:
        """Sample the first shard alone, and return its n_wk."""
        for number in range(self._rounds_done(), self._pilot_rounds):
            self._advance(0, first_shard, (number, None))
            self._mark_done(number + 1)
        return self._chain(0, first_shard, self._rounds_done()).word_counts()

    def together(self, shards: Shards, pilot: csr_array) -> csr_array:
        """Sample all shards, and return n_wk, (V, T)."""
        if self.shards == 1:
            return pilot
        done = self._rounds_done()
        model = reduce(add, shards.map(self._join, (done, pilot)))
        for number in range(done, len(self.schedule)):
            model = model + reduce(add, shards.map(self._advance, (number, model)))
            self._mark_done(number + 1)
        return model.sorted_indices()

    def document_counts(self, shard: int, rows: csr_array) -> csr_array:
        """n_dk in the finished fit."""
        return self._chain(shard, rows, len(self.schedule)).document_counts()

    @property
    def schedule(self) -> list[int]:
        """Each round's sweeps, the pilot's first. Over all shards they average `design.sweeps`."""
        return _split(self.design.sweeps, self._pilot_rounds) + self.joint_schedule

    @property
    def joint_schedule(self) -> list[int]:
        """The sweeps of the rounds in which all shards take part."""
        if self.shards == 1:
            return []
        sweeps = max(1, (self.design.sweeps - _JOINING_SWEEPS) * (self.shards - 1) // self.shards)
        return _split(sweeps, max(1, min(sweeps // _LEAST_ROUND_SWEEPS, self.most_rounds)))

    @property
    def _pilot_rounds(self) -> int:
        return -(-self.design.sweeps // _PILOT_ROUND_SWEEPS)

    def _join(self, shard: int, rows: csr_array, shared: tuple[int, csr_array]) -> csr_array:
        """The shard's n_wk after `done` rounds. If it has no topics yet, it takes them from the pilot."""
        done, pilot = shared
        if self.checkpoints.has(_state(shard, done)):
            return self._chain(shard, rows, done).word_counts()
        chain = Chain(rows, self.design.priors, self._streams(shard, rows, 0))
        chain.fold_in(_JOINING_SWEEPS, pilot)
        self.checkpoints.save_arrays(_state(shard, done), {"topics": chain.topics})
        return chain.word_counts()

    def _advance(self, shard: int, rows: csr_array, shared: tuple[int, csr_array | None]) -> csr_array:
        """One round on one shard: the change in n_wk. It keeps the state it began from, so it can be retried."""
        number, model = shared
        chain = self._chain(shard, rows, number)
        change = chain.run(self.schedule[number], model)
        self.checkpoints.save_arrays(_state(shard, number + 1), {"topics": chain.topics})
        self.checkpoints.remove(_state(shard, number - 1))
        return change

    def _chain(self, shard: int, rows: csr_array, done: int) -> Chain:
        topics = self.checkpoints.load_arrays(_state(shard, done))["topics"] if done else None
        return Chain(rows, self.design.priors, self._streams(shard, rows, done), topics)

    def _streams(self, shard: int, rows: csr_array, number: int) -> Array:
        random = np.random.default_rng([*self.design.seed, shard, number])
        return random.integers(2**64, size=rows.shape[0], dtype=np.uint64)

    def _rounds_done(self) -> int:
        return int(self.checkpoints.load_arrays("done")["rounds"][0]) if self.checkpoints.has("done") else 0

    def _mark_done(self, rounds: int) -> None:
        self.checkpoints.save_arrays("done", {"rounds": np.array([rounds])})


def _state(shard: int, rounds: int) -> str:
    return f"topics-{shard}-{rounds}"


def _split(sweeps: int, rounds: int) -> list[int]:
    """As evenly as can be, the shorter rounds first: counts move fastest early on."""
    return [(sweeps + number) // rounds for number in range(rounds)]
