"""The sparse join as the similarity stage's searches."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.search import Block, CorpusStatistics, Neighbors, Search
from litatlas.methods.sparse.index import FOR_ESTIMATES, FOR_OVERLAPS, pack
from litatlas.methods.sparse.join import join
from litatlas.methods.sparse.pruning import Effort, Pruning
from litatlas.methods.weights import Weighting
from litatlas.settings.similarity import SimilaritySettings

_LEAST_MARGIN = 0.5  # below it, pruning would save too little
_USUAL_EFFORT = Effort()


@dataclass(frozen=True)
class SparseSearch:
    """Exact neighbours under a term weighting. Rows are counts."""

    weigh: Weighting
    statistics: CorpusStatistics
    settings: SimilaritySettings

    def pack(self, rows: csr_array, keys: Array) -> list[Block]:
        return pack(self.weigh(rows, self.statistics, self.settings).targets, keys)

    def search(self, rows: csr_array, keys: Array, blocks: Iterable[Block], k: int) -> Neighbors:
        return join(self.weigh(rows, self.statistics, self.settings).queries, keys, blocks, k)


@dataclass(frozen=True)
class TellingSearch:
    """Picks candidates by estimates of their scores, and then scores them in full. Rows are counts.

    It expects the blocks to be random samples of the corpus, and to make up all of it.
    """

    weigh: Weighting
    statistics: CorpusStatistics
    settings: SimilaritySettings
    effort: Effort = _USUAL_EFFORT
    target_recall: float = 0.9

    def pack(self, rows: csr_array, keys: Array) -> list[Block]:
        return pack(self.weigh(rows, self.statistics, self.settings).targets, keys, FOR_ESTIMATES)

    def search(self, rows: csr_array, keys: Array, blocks: Iterable[Block], k: int) -> Neighbors:
        weights = self.weigh(rows, self.statistics, self.settings)
        pruning = Pruning.of(weights, self.statistics, self.effort)
        return join(weights.queries, keys, blocks, k, pruning=pruning)

    def exact(self) -> Search:
        return SparseSearch(self.weigh, self.statistics, self.settings)

    def widened(self) -> Search:
        effort = self.effort.raised()
        return replace(self, effort=effort) if effort.margin >= _LEAST_MARGIN else self.exact()


class OverlapSearch:
    """Exact neighbours by Σ min(a, b). Rows are positive float32 weights with sorted indices."""

    def pack(self, rows: csr_array, keys: Array) -> list[Block]:
        return pack(rows, keys, FOR_OVERLAPS)

    def search(self, rows: csr_array, keys: Array, blocks: Iterable[Block], k: int) -> Neighbors:
        return join(rows, keys, blocks, k, overlap=True)
