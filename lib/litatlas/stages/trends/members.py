"""Applies the fitted themes to the documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from litatlas.arrays import Array, null_if_negative
from litatlas.methods.trends.analysis import Analysis, Trends
from litatlas.methods.trends.scopes import Period, Scope
from litatlas.spark.shards import ShardFiles
from litatlas.spark.tasks import Output, Tally, broadcast
from litatlas.stages.context import Context
from litatlas.stages.trends.corpus import saved_exclusions, within
from litatlas.text.exclusions import KEPT, REASONS
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.trends import DOCUMENT_THEMES, THEME_MEMBERS

NO_TERMS = "none of the chosen terms"


class Representative(NamedTuple):
    """The least is the best: the nearest to the centroid, then the lower key."""

    distance: float
    key: int
    id: str
    title: str | None


class Placed(NamedTuple):
    representatives: dict[tuple[Scope, int], Representative]
    excluded: Counter[str]
    years: Counter[tuple[int, int]]  # by pooled theme and year


def write(context: Context, files: ShardFiles, trends: Trends, periods: Sequence[Period]) -> Placed:
    documents, placed = context.inputs.table(DOCUMENTS), Placed({}, Counter(), Counter())

    def members(shard: int) -> Output:
        rows, counts = documents.shard(shard, files.count, ["key", "id", "title"]), files.load(shard)
        for analysis in analyses.value:
            yield from _members(rows, counts, analysis)

    def themes(shard: int) -> Output:
        rows = documents.shard(shard, files.count, ["slot", "key", "year"])
        reasons = saved_exclusions(files.folder, shard)
        return _themes(rows, files.load(shard), reasons, analyses.value, periods)

    with broadcast(context.spark, trends.analyses) as analyses:
        for theme, paper in context.write_from_tasks(THEME_MEMBERS, members, files.count):
            placed.representatives[theme] = min(placed.representatives.get(theme, paper), paper)
        for excluded, years in context.write_from_tasks(DOCUMENT_THEMES, themes, files.count):
            placed.excluded.update(excluded)
            placed.years.update(years)
    return placed


def _members(documents: pa.Table, counts: csr_array, analysis: Analysis) -> Iterator[pa.Table | Tally]:
    rows, themes, cosines = analysis.themes.classify(counts)
    scope = {
        name: pa.repeat(pa.scalar(value, pa.string()), len(rows))
        for name, value in analysis.scope.names.items()
    }
    yield pa.table({**scope, "id": documents["id"].take(rows), "theme": themes, "cosine": cosines})
    nearest_first = np.lexsort([documents["key"].to_numpy()[rows], -cosines])
    best = nearest_first[np.unique(themes[nearest_first], return_index=True)[1]]
    for member, paper in zip(best, documents.take(rows[best]).to_pylist(), strict=True):
        yield Tally(
            ((analysis.scope, int(themes[member])), Representative(1 - float(cosines[member]), **paper))
        )


def _themes(
    documents: pa.Table,
    counts: csr_array,
    reasons: Array,
    analyses: Sequence[Analysis],
    periods: Sequence[Period],
) -> Iterator[pa.Table | Tally]:
    pooled, in_period, period = np.full((3, len(documents)), -1)
    for analysis in analyses:
        if analysis.scope.journal is None:
            rows, themes, _ = analysis.themes.classify(counts)
            (in_period if analysis.scope.period else pooled)[rows] = themes
    for number, span in enumerate(periods):
        period[within(documents, Scope(span))] = number
    reasons = np.where((reasons == KEPT) & (pooled < 0), len(REASONS), reasons)
    added = {
        "theme": null_if_negative(pooled),
        "period": pa.array([span.name for span in periods], pa.string()).take(null_if_negative(period)),
        "period_theme": null_if_negative(in_period),
        "excluded": pa.array([*REASONS, NO_TERMS]).take(null_if_negative(reasons)),
    }
    table = pa.table({name: documents[name] for name in documents.column_names} | added)
    yield table
    dated = table.select(["theme", "year"]).drop_null().to_pydict()
    yield Tally(
        (Counter(table["excluded"].drop_null().to_pylist()), Counter(zip(*dated.values(), strict=True)))
    )
