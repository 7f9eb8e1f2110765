"""The tables that users export, each as a stream of Arrow pieces read from one release."""

from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import list_offsets, list_values, locate, row_numbers
from litatlas.errors import unknown
from litatlas.keys import HASHED
from litatlas.methods.registry import METHODS
from litatlas.report.files import write_table
from litatlas.report.formats.sheets import require_sheet_for
from litatlas.report.funder import FUNDER_EXPORTS
from litatlas.report.papers import CONTENT_COLUMNS, papers
from litatlas.report.pieces import (
    Export,
    Pieces,
    methods_with,
    per_method,
    rejects,
    whole,
    with_ids,
    with_method,
)
from litatlas.report.trend_tables import TREND_EXPORTS
from litatlas.report.vosviewer import vosviewer, vosviewer_map, vosviewer_network
from litatlas.workspace.schemas.atlas import LABELS
from litatlas.workspace.schemas.corpus import COUNTS, DOCUMENTS, VOCABULARY
from litatlas.workspace.schemas.results import (
    CLUSTER_CHANGES,
    CLUSTERS,
    COMPARISONS,
    CURVES,
    LEVELS,
    METRICS,
    NEIGHBORS,
)
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.store import View

_ROW_FOR_EACH_DOCUMENT = ("documents", "papers", "clusters", "document_themes")


def export_table(view: View, name: str, method: str | None, path: Path) -> int:
    """Returns the number of rows."""
    if path.suffix.lower() == ".xlsx":  # a sheet takes minutes to fill, so its rows are counted first
        lengths = map(len, export_pieces(view, name, method))
        for rows in [len(view.table(DOCUMENTS))] if name in _ROW_FOR_EACH_DOCUMENT else accumulate(lengths):
            require_sheet_for(rows)
    return write_table(export_pieces(view, name, method), path)


def export_pieces(view: View, name: str, method: str | None = None) -> Pieces:
    if name not in EXPORTS:
        raise unknown("table", name, EXPORTS)
    return EXPORTS[name](view, method)


def _documents(view: View, _: str | None) -> Pieces:
    pieces = view.table(DOCUMENTS).pieces(["key", *CONTENT_COLUMNS])
    return (piece.sort_by("key").select(CONTENT_COLUMNS) for piece in pieces)


def _duplicates(view: View, _: str | None) -> Pieces:
    for piece in view.table(DOCUMENTS).pieces(["key", "id", "source", "position", "duplicates"]):
        kept = piece.sort_by("key")
        merged = pa.Table.from_struct_array(pc.list_flatten(kept["duplicates"]).combine_chunks())
        survivors = kept.drop_columns(["key", "duplicates"]).take(
            row_numbers(list_offsets(kept["duplicates"]))
        )
        yield pa.table(
            [*merged.columns, *survivors.columns],
            [*merged.column_names, "id", "kept_source", "kept_position"],
        )


def _counts(view: View, method: str | None) -> Pieces:
    """Those of the paper's two fields that the run has or, with a method, the one that it uses."""
    if method:
        fields = [METHODS[method].field or method if method in METHODS else method]
    else:
        fields = [field for field in ("ta", "mesh") if view.has(COUNTS.of(field))] or ["ta"]
    for field in fields:
        methods_with(view, COUNTS, field)
        terms = view.table(VOCABULARY.of(field)).read(["term"])["term"]
        for rows in with_ids(view, COUNTS.of(field)):
            ids = rows["id"].take(row_numbers(list_offsets(rows["terms"])))
            yield pa.table(
                {
                    "id": ids,
                    "field": pa.repeat(field, len(ids)),
                    "term": terms.take(pc.list_flatten(rows["terms"])),
                    "count": pc.list_flatten(rows["counts"]),
                }
            )


def _neighbors(view: View, method: str | None) -> Pieces:
    """A numeric id is its own key, so only the other ids are held."""
    hashed = view.table(DOCUMENTS).read(["key", "id"], pc.field("key") >= HASHED).sort_by("key")
    for name in methods_with(view, NEIGHBORS, method):
        for rows in with_ids(view, NEIGHBORS.of(name)):
            offsets, keys = list_offsets(rows["neighbors"]), list_values(rows["neighbors"])
            query, is_hashed = row_numbers(offsets), keys >= HASHED
            ids = hashed["id"].take(locate(hashed["key"].to_numpy(), keys[is_hashed])).combine_chunks()
            pairs = {
                "id": rows["id"].take(query),
                "rank": (np.arange(len(query)) - offsets[query] + 1).astype(np.int32),
                "neighbor": pc.replace_with_mask(pa.array(keys).cast(pa.string()), is_hashed, ids),
                "score": pc.list_flatten(rows["scores"]),
            }
            yield with_method(name, pa.table(pairs))


def _clusters(view: View, method: str | None) -> Pieces:
    for name in methods_with(view, CLUSTERS, method):
        for rows in with_ids(view, CLUSTERS.of(name)):
            yield with_method(name, rows.select(["id", *LEVELS]))


def _of_all_methods(table: Table) -> Export:
    def export(view: View, method: str | None) -> Pieces:
        rows = whole(view, table)
        yield rows.filter(pc.field("method").isin(methods_with(view, CLUSTERS, method)))

    return export


EXPORTS: dict[str, Export] = {
    "documents": _documents,
    "rejects": lambda view, _: iter([rejects(view)]),
    "duplicates": _duplicates,
    "counts": _counts,
    "neighbors": _neighbors,
    "clusters": _clusters,
    "metrics": _of_all_methods(METRICS),
    "comparisons": _of_all_methods(COMPARISONS),
    "curves": per_method(CURVES),
    "cluster_changes": per_method(CLUSTER_CHANGES),
    "papers": papers,
    "labels": per_method(LABELS),
    **FUNDER_EXPORTS,
    "vosviewer": vosviewer,
    "vosviewer_map": vosviewer_map,
    "vosviewer_network": vosviewer_network,
    **TREND_EXPORTS,
}
