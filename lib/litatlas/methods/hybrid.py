"""The default similarity: BM25 with no cut, over words, phrases, title words, headings and citations."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array, row_numbers
from litatlas.methods.search import CorpusStatistics
from litatlas.methods.weights import Weights, with_weights
from litatlas.settings.similarity import SimilaritySettings
from litatlas.text.kinds import CITATION, HEADING, KINDS, PHRASE, TITLE, WORD, term_kinds

KIND_WEIGHTS = {WORD: 1.0, PHRASE: 0.5, TITLE: 1.0, HEADING: 1.0, CITATION: 1.5}
K1, B = 1.2, 0.75


def hybrid(
    counts: csr_array,
    statistics: CorpusStatistics,
    settings: SimilaritySettings,
    kind_weights: Mapping[int, float] = KIND_WEIGHTS,
) -> Weights:
    """Σ weight of the kind · idf · n(k₁ + 1) / (n + k₁(1 − b + b·length)) over the query's distinct terms.

    Length is the target's distinct words over the corpus's mean, and at least 1. Headings and references
    add nothing to it, so having them never weakens a document's text.
    """
    term_weights, is_word, all_words = _of_terms(statistics, *(kind_weights.get(kind, 0) for kind in KINDS))
    rows, n = row_numbers(counts.indptr), counts.data
    words = np.bincount(rows[is_word[counts.indices]], minlength=counts.shape[0])
    # Favouring short targets would draw records without an abstract to each other.
    lengths = np.maximum(words * max(statistics.documents, 1) / all_words, 1)
    weights = term_weights[counts.indices] * n * (K1 + 1) / (n + K1 * (1 - B + B * lengths)[rows])
    return Weights(with_weights(counts, weights > 0), with_weights(counts, weights))


@lru_cache(maxsize=1)  # with millions of terms, this takes longer than weighing a shard
def _of_terms(statistics: CorpusStatistics, *kind_weights: float) -> tuple[Array, Array, int]:
    """Each term's weight, which terms are words, and the sum of all documents' distinct words."""
    kinds, df = term_kinds(statistics.terms), statistics.frequencies
    idf = np.log((max(statistics.documents, 1) + 1) / (df + 0.5))  # positive even if every document has it
    return np.array(kind_weights)[kinds] * idf, kinds == WORD, max(df[kinds == WORD].sum(), 1)
