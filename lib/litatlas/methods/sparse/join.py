"""Stream blocks past the queries. Bounds pick the few targets that may enter a list, and those are scored."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array, locate
from litatlas.jit import kernel
from litatlas.methods.search import Block, Neighbors
from litatlas.methods.sparse.bounds import Bounds, bound_scores
from litatlas.methods.sparse.candidates import take_candidates
from litatlas.methods.sparse.index import Index
from litatlas.methods.sparse.pruning import Pruning
from litatlas.methods.sparse.queries import Queries, Rows, combine
from litatlas.methods.sparse.scoring import score_pairs
from litatlas.methods.sparse.slots import Slots
from litatlas.methods.topk import TopK

_BAR_UNITS = 160  # the score to reach, in the bounds' units: more make them tighter, fewer are added sooner
_FIRST_BAR = 0.3  # of the score of a target that has all the query's terms
_NEXT_BAR = 0.8  # of the last, if too few targets reached that
_WAITING_PAIRS = 1024  # scored together, so that their rows can be fetched ahead


def join(
    rows: csr_array,
    keys: Array,
    blocks: Iterable[Block],
    k: int,
    *,
    overlap: bool = False,
    pruning: Pruning | None = None,
) -> Neighbors:
    """The best k targets of each row by Σ a·b, or with `overlap` by Σ min(a, b). No weight is negative."""
    own, keys = Slots.of(rows), keys.astype(np.int64)
    whole = Rows.of(own.renumbered(rows))
    telling = Rows.of(own.renumbered(pruning.telling)) if pruning else whole
    places = own.by_term[own.terms]
    best, seen = TopK.empty(len(keys), k), 0
    for index in map(Index.of, blocks):
        slots = np.empty(len(places), np.uint32)
        slots[places] = index.slots[locate(index.terms, own.terms)]  # -1 finds the empty slot
        shares, noise, most = np.ones(len(keys)), np.zeros(len(keys)), len(index.keys)
        if pruning:
            shares, noise = pruning.shares_after(seen + len(index.keys)), pruning.noise
            most = pruning.most_cells(k, len(index.keys), seen)
        queries = Queries(
            keys, whole, telling, shares, noise, most, slots, overlap, rough=pruning is not None
        )
        pairs = np.empty((_WAITING_PAIRS + len(index.keys), 2), np.int64)
        # The lists so far say little about a block that is far larger than all before it.
        guess = len(index.keys) > 2 * seen
        _join_block(queries, index, guess, best, Bounds.of(index), pairs, np.zeros_like(index.means))
        seen += len(index.keys)
    return best.neighbors()


@kernel(_nrt=False)
def _join_block(
    queries: Queries, index: Index, guess: bool, best: TopK, bounds: Bounds, pairs: Array, spread: Array
) -> None:
    waiting = 0
    for query in range(len(queries.keys)):
        bar = np.float64(best.scores[query, 0])
        if guess or bar == 0:
            bar = max(bar, _FIRST_BAR * _full_score(queries, query, index.means))
        if bar == 0:
            continue
        unit = bar / _BAR_UNITS
        needed = bar * queries.shares[query] + queries.noise[query]
        bound_scores(queries, query, needed / _BAR_UNITS, index, bounds)
        # A guessed bar comes down until k targets have reached it, or until it lets every bound by.
        while True:
            waiting = take_candidates(bounds, index, bar / unit, queries.most, query, pairs, waiting)
            if waiting > _WAITING_PAIRS or best.scores[query, 0] < bar:
                score_pairs(queries, index, pairs, waiting, spread, best)
                waiting = 0
            if best.scores[query, 0] >= bar or bar <= unit * index.scales[-1]:
                break
            bar = max(_NEXT_BAR * bar, best.scores[query, 0])
    score_pairs(queries, index, pairs, waiting, spread, best)


@kernel(_nrt=False, forceinline=True)
def _full_score(queries: Queries, query: int, means: Array) -> float:
    score = 0.0
    for entry in range(queries.whole.starts[query], queries.whole.starts[query + 1]):
        mean = means[queries.slots[queries.whole.terms[entry]]]
        score += combine(np.float64(queries.whole.weights[entry]), np.float64(mean), queries.overlap)
    return score
