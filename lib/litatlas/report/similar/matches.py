"""A method's stored fit, and what it says of a match. Nothing here loads a kernel."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from litatlas.arrays import Array, row_numbers, to_csr
from litatlas.config import Request
from litatlas.keys import slots_of
from litatlas.methods.registry import METHODS
from litatlas.methods.search import CorpusStatistics, Neighbors
from litatlas.methods.weights import Weighting, tfidf
from litatlas.report.atlas import Labels, clusters_of, rows_for
from litatlas.settings.tree import Settings
from litatlas.text.kinds import CITES_PREFIX, MESH_PREFIX, TITLE_PREFIX
from litatlas.workspace.readers import statistics_of
from litatlas.workspace.schemas.corpus import COUNTS, DOCUMENTS
from litatlas.workspace.store import View, Workspace

_TERMS = 6


class Related(NamedTuple):
    """The answer for some queries, which are papers or texts."""

    method: str
    places: pa.Table  # a row for each query: its cluster, area and field, with their labels
    matches: pa.Table  # query (its row), rank, id, score, year, journal, title, terms, and the match's place
    notes: list[str]


@dataclass(frozen=True)
class Fit:
    view: View
    settings: Settings
    method: str
    field: str
    weigh: Weighting  # a method with a model has none, and borrows tf-idf to name shared terms
    statistics: CorpusStatistics
    labels: Labels

    @classmethod
    def of(cls, workspace: Workspace, method: str) -> Self:
        view, known = workspace.published(), METHODS[method]
        settings, field = Request(**workspace.release().request).settings(), known.field or "ta"
        weigh = known.weigh() if known.weighting else tfidf
        return cls(view, settings, method, field, weigh, statistics_of(view, field), Labels.of(view, method))

    def counts_of(self, keys: Array) -> csr_array:
        rows = rows_for(self.view, COUNTS.of(self.field), addresses(keys), ["terms", "counts"])
        return to_csr(rows["terms"], rows["counts"], len(self.statistics.terms))

    def matches(self, queries: csr_array, found: Neighbors, targets: csr_array) -> pa.Table:
        """`targets` are the counts of `found.keys`."""
        query = row_numbers(found.offsets)
        weights = self.weigh(
            vstack([queries, targets], format="csr"), self.statistics, self.settings.similarity
        )
        shares = csr_array(weights.queries[query] * weights.targets[queries.shape[0] :])
        documents = addresses(found.keys)
        papers = rows_for(self.view, DOCUMENTS, documents, ["id", "year", "journal", "title", "retracted"])
        columns = {
            "query": query,
            "rank": np.arange(len(query)) - found.offsets[query] + 1,
            "score": found.scores,
            **dict(zip(papers.column_names, papers.columns, strict=True)),
            "terms": pa.array(_telling_terms(shares, self.statistics.terms), pa.list_(pa.string())),
        }
        return pa.table(columns | self.labels.beside(clusters_of(self.view, self.method, documents)))


def addresses(keys: Array) -> pa.Table:
    return pa.table({"slot": slots_of(keys), "key": keys})


def _telling_terms(shares: csr_array, vocabulary: pa.Array) -> list[list[str]]:
    """For each match, the terms that add most to its score. `shares` is (matches, terms)."""
    names, values = vocabulary.take(shares.indices).to_pylist(), shares.data.tolist()
    return [
        leading_terms(names[first:beyond], values[first:beyond])
        for first, beyond in zip(shares.indptr[:-1], shares.indptr[1:], strict=True)
    ]


def leading_terms(terms: list[str], shares: list[float]) -> list[str]:
    """A word counts with its use in titles and headings, and gives way to the phrase that it stands in."""
    totals: dict[str, float] = defaultdict(float)
    spelt: dict[str, str] = {}
    for term, share in zip(terms, shares, strict=True):
        shown = (
            term.removeprefix(TITLE_PREFIX).removeprefix(MESH_PREFIX).replace(CITES_PREFIX, "citation of ")
        )
        totals[spelt.setdefault(shown.lower(), shown)] += share
    ranked = sorted(totals, key=lambda term: -totals[term])
    chosen: list[str] = []
    for term in ranked:
        phrase = next((other for other in ranked if " " in other and term in other.split()), term)
        if not set(phrase.lower().split()) <= set(" ".join(chosen).lower().split()):
            chosen.append(phrase)
        if len(chosen) == _TERMS:
            break
    return chosen
