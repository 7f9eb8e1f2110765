"""Puts each group's name beside its facts: size, years, growth, journals and funders. No abstract is read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, Column, list_offsets, locate, row_numbers
from litatlas.keys import keys_of
from litatlas.methods.labels.candidates import leading
from litatlas.methods.labels.growth import first_recent_year, growth_of
from litatlas.report.atlas import group_names
from litatlas.spark.tasks import broadcast, exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.report.groups import Grouping, as_lists
from litatlas.stages.spool import light_shards
from litatlas.stages.step import Step, Summary
from litatlas.stages.tallies import counted, summed
from litatlas.workspace.schemas.atlas import LABELS, NAMES
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.results import CLUSTERS, LEVELS

_FACETS = ("year", "journal", "funder")
_MAIN_VALUES = 5  # journals, and funders


def labels_step(name: str) -> Step:
    reads = [DOCUMENTS, CLUSTERS.of(name), NAMES.of(name)]
    describe = partial(_describe, name)  # cheap enough to be its own update
    return Step(f"report/labels/{name}", describe, reads, [LABELS.of(name)], update=describe)


def _describe(name: str, context: Context) -> Summary:
    grouping = Grouping.of(context, name)
    grouping = replace(grouping, shards=light_shards(grouping.shards))
    years = summed(counted(piece.drop_null()) for piece in grouping.documents.pieces(["year"])).sort_by(
        "year"
    )
    recent_from = first_recent_year(years["year"].to_numpy(), years["size"].to_numpy())
    summary = {f"{level}s": int(count) for level, count in zip(LEVELS, np.diff(grouping.starts), strict=True)}
    if not len(grouping):
        context.write(LABELS.of(name), LABELS.schema.empty_table())
        return {**summary, "recent_from": recent_from}

    everyone = np.arange(len(grouping))
    groups, names = grouping.described(everyone), context.inputs.table(NAMES.of(name)).read()
    names = names.take(pc.index_in(group_names(groups), group_names(names)))
    columns = {column: groups[column] for column in groups.column_names}
    # Names may be older than the corpus: a group may have none yet, and a central paper may be gone.
    columns["label"] = pc.coalesce(names["label"], group_names(groups))
    columns["terms"] = names["terms"].fill_null([])
    columns["central"], columns["central_titles"] = _with_titles(context, grouping, names["central"])

    found = exchange_rows(context.spark, partial(_count, grouping), _main_values, grouping.shards)
    facets = [pa.concat_tables(parts).sort_by("group") for parts in zip(*found, strict=True)]
    for facet, counts in zip(_FACETS, facets, strict=True):
        columns[f"{facet}s"] = as_lists(everyone, counts["group"].to_numpy(), counts["value"])
        columns[f"{facet}_sizes"] = as_lists(everyone, counts["group"].to_numpy(), counts["size"])
    columns["growth"], columns["trend"] = _growth(len(groups), facets[0], years, recent_from)
    context.write(LABELS.of(name), pa.table(columns))
    return {**summary, "recent_from": recent_from}


def _with_titles(context: Context, grouping: Grouping, lists: Column) -> Iterator[pa.ListArray]:
    """Those of each list's ids that are still in the corpus, and their titles."""
    ids = pc.list_flatten(lists)
    with broadcast(context.spark, np.unique(keys_of(ids))) as keys:

        def task(shard: int) -> pa.Table:
            papers = grouping.documents.shard(shard, grouping.shards, ["key", "id", "title"])
            return papers.select(["id", "title"]).filter(locate(keys.value, papers["key"].to_numpy()) >= 0)

        papers = pa.concat_tables(context.map(task, range(grouping.shards)))
    place = pc.index_in(ids, papers["id"])
    owners = row_numbers(list_offsets(lists))[place.is_valid().to_numpy()]
    return (as_lists(np.arange(len(lists)), owners, values) for values in papers.take(place.drop_null()))


def _count(grouping: Grouping, shard: int) -> tuple[pa.Table, Array]:
    """How often each group has each value of each facet. Years travel as text."""
    documents = grouping.documents.shard(shard, grouping.shards, ["year", "journal", "funders"])
    group, funded = grouping.memberships(shard), row_numbers(list_offsets(documents["funders"]))
    facets = [
        _facet(group, documents["year"].cast(pa.string())),
        _facet(group, documents["journal"]),
        _facet(group[:, funded], pc.list_flatten(documents["funders"])),
    ]
    rows = pa.concat_tables(
        rows.add_column(0, "facet", pa.array(np.full(len(rows), facet, np.int8)))
        for facet, rows in enumerate(facets)
    )
    return rows, grouping.receivers(rows["group"].to_numpy())


def _facet(group: Array, values: Column) -> pa.Table:
    """`group` is (levels, values)."""
    pairs = pa.concat_tables(pa.table({"group": level, "value": values}) for level in group)
    return counted(pairs.filter(pc.and_(pc.greater_equal(pairs["group"], 0), pairs["value"].is_valid())))


def _main_values(_: int, rows: pa.Table) -> list[pa.Table]:
    """Every year, rising, and the commonest journals and funders."""
    rows = summed([rows])
    years, *others = (rows.filter(pc.equal(rows["facet"], facet)).drop_columns("facet") for facet in range(3))
    main = [years.set_column(1, "value", years["value"].cast(pa.int32())).sort_by("value")]
    for counts in (counts.sort_by("value") for counts in others):
        main.append(counts.take(leading(counts["group"].to_numpy(), counts["size"].to_numpy(), _MAIN_VALUES)))
    return main


def _growth(
    groups: int, by_year: pa.Table, corpus: pa.Table, recent_from: int | None
) -> tuple[pa.Array, pa.Array]:
    if recent_from is None:
        return pa.nulls(groups, pa.float64()), pa.nulls(groups, pa.string())
    group, year, size = (column.to_numpy() for column in by_year.columns)
    recent, earlier = (
        np.bincount(group, size * side, groups) for side in (year >= recent_from, year < recent_from)
    )
    corpus_recent = np.average(corpus["year"].to_numpy() >= recent_from, weights=corpus["size"].to_numpy())
    ratio, trend = growth_of(recent, earlier, float(corpus_recent))
    return pa.array(ratio, mask=np.isnan(ratio)), pa.array(trend, mask=np.isnan(ratio))
