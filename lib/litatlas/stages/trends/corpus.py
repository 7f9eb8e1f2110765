"""The corpus as the analysis wants it: who takes part, and counts of stems with each analysis's mark."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, to_csr
from litatlas.errors import InputError
from litatlas.methods.trends.scopes import Scope
from litatlas.methods.trends.weighting import with_marks
from litatlas.spark.shards import ShardFiles
from litatlas.spark.tasks import fold
from litatlas.stages.context import Context
from litatlas.stages.tallies import counted, summed
from litatlas.text import exclusions
from litatlas.text.terms import merge_columns
from litatlas.text.theme_words import stems_of
from litatlas.workspace.schemas.corpus import COUNTS, DOCUMENTS, VOCABULARY
from litatlas.workspace.storage import Folder

FIELD = "trends"


class Survey(NamedTuple):
    """Of the documents that no rule excludes."""

    shards: int
    counts: Counter[tuple[int | None, str | None]]  # by year and journal
    years: Counter[int]
    journals: Counter[str]


def survey(context: Context) -> Survey:
    """One round, which also leaves each shard's exclusions in scratch."""
    documents, scratch = context.inputs.table(DOCUMENTS), context.scratch
    shards = context.shards_for(len(documents))
    abstract_share = context.inputs.summary(DOCUMENTS)["with_abstract"] / len(documents)

    def task(shard: int) -> pa.Table:
        rows = documents.shard(shard, shards, ["year", "journal", *exclusions.COLUMNS])
        reasons = exclusions.exclusions(rows, abstract_share)
        scratch.save_arrays(f"exclusions-{shard}", {"reasons": reasons})
        return counted(rows.select(["year", "journal"]).filter(reasons == exclusions.KEPT))

    found = Survey(shards, Counter(), Counter(), Counter())
    counts = fold(context.spark, task, lambda *parts: summed(parts), shards)
    for year, journal, count in zip(*counts.to_pydict().values(), strict=True):
        found.counts[year, journal] = count
        if year is not None:
            found.years[year] += count
        if journal is not None:
            found.journals[journal] += count
    if context.settings.trends.periods and not found.years:
        raise InputError("trends.periods needs years, and no document has one.")
    return found


def saved_exclusions(scratch: Folder, shard: int) -> Array:
    return scratch.load_arrays(f"exclusions-{shard}")["reasons"]


def within(documents: pa.Table, scope: Scope) -> Array:
    inside = np.ones(len(documents), bool)
    if scope.period:
        years = documents["year"].to_numpy()  # NaN where there is none
        inside &= (years >= scope.period.first) & (years <= scope.period.last)
    if scope.journal is not None:
        inside &= pc.equal(documents["journal"], scope.journal).fill_null(False).to_numpy()
    return inside


def marked_counts(context: Context, found: Survey, scopes: Sequence[Scope]) -> tuple[ShardFiles, pa.Array]:
    """One round. Returns the shards, and the word to show for each of their columns."""
    documents, counts = context.inputs.table(DOCUMENTS), context.inputs.table(COUNTS.of(FIELD))
    vocabulary = context.inputs.table(VOCABULARY.of(FIELD)).read()
    words, occurrences = vocabulary["term"].combine_chunks(), vocabulary["occurrences"].to_numpy()
    of_word, shown = stems_of(words, occurrences, context.settings.trends.stop_words)
    files, stems = ShardFiles(context.scratch, found.shards), len(shown)

    def task(shard: int) -> None:
        rows, facts = (
            counts.shard(shard, files.count),
            documents.shard(shard, files.count, ["year", "journal"]),
        )
        matrix = merge_columns(to_csr(rows["terms"], rows["counts"], len(of_word)), of_word, stems)
        kept = saved_exclusions(files.folder, shard) == exclusions.KEPT
        files.save(shard, with_marks(matrix, np.column_stack([kept & within(facts, s) for s in scopes])))

    context.map(task, range(files.count))
    return files, pa.concat_arrays([pa.nulls(len(scopes), pa.string()), shown])
