"""The page's data on what only some runs compute: scores, the self-organizing map, themes and a funder's grants."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import list_offsets
from litatlas.report.funder import FUNDER_EXPORTS, funder_shares
from litatlas.report.html.groups import MappedGroups
from litatlas.report.scores import METRIC_TITLES, scores_of
from litatlas.workspace.schemas.atlas import GRANT_PAPERS, GRANT_ROWS
from litatlas.workspace.schemas.results import COMPARISONS, CURVES, LEVELS
from litatlas.workspace.schemas.som import SOM_NEURONS
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.schemas.trends import DOCUMENT_THEMES, THEME_MEMBERS, TRENDS_TABLES
from litatlas.workspace.store import View

LISTED_ROWS = 200  # of a table that `export` has in full


def records(rows: pa.Table) -> list[dict[str, Any]]:
    """JSON has no NaN or infinity: they become null."""
    for number, column in enumerate(rows.columns):
        if pa.types.is_floating(column.type):
            rows = rows.set_column(number, rows.field(number), pc.if_else(pc.is_finite(column), column, None))
    return list(rows.to_pylist())


def scores(view: View) -> dict[str, Any]:
    by_method = scores_of(view)
    rows = [row for metrics in by_method.values() for row in metrics.values()]
    return {
        "methods": list(by_method),
        "titles": list(METRIC_TITLES.items()),
        "metrics": records(pa.Table.from_pylist(rows)),
        "comparisons": _read(view, COMPARISONS),
        "curves": [_read(view, CURVES.of(method)) for method in by_method],
    }


def som(view: View) -> dict[str, Any]:
    neurons = view.table(SOM_NEURONS).read(["documents", "terms", *LEVELS])
    terms = pc.list_flatten(neurons["terms"]).combine_chunks().dictionary_encode()
    coarsest = pc.coalesce(*(neurons[level] for level in reversed(LEVELS)))
    return {
        "side": view.summary(SOM_NEURONS)["side"],
        "documents": neurons["documents"].to_numpy().tolist(),
        "cluster": neurons["cluster"].fill_null(-1).to_numpy().tolist(),
        "region": coarsest.fill_null(-1).to_numpy().tolist(),
        "vocabulary": terms.dictionary.to_pylist(),
        "terms": terms.indices.to_numpy().tolist(),
        "offsets": list_offsets(neurons["terms"]).tolist(),
    }


def trends(view: View) -> dict[str, Any]:
    small = (table for table in TRENDS_TABLES if table not in (THEME_MEMBERS, DOCUMENT_THEMES))
    return {table.name.removeprefix("theme_"): _read(view, table) for table in small}


def funder(view: View, method: str, groups: MappedGroups) -> dict[str, Any]:
    unmatched = view.table(GRANT_ROWS).read(where=pc.field("reason").is_valid())
    return {
        **view.summary(GRANT_ROWS),
        "grants": pc.count_distinct(view.table(GRANT_PAPERS).read(["grant_key"])["grant_key"]).as_py(),
        "funded": groups.aligned(funder_shares(view, method), "funded"),
        "largest_grants": _largest_grants(view, method),
        "unmatched_rows": unmatched[:LISTED_ROWS].to_pylist(),
    }


def _largest_grants(view: View, method: str) -> list[dict[str, Any]]:
    """Each with its clusters, which the export lists largest first."""
    [rows] = FUNDER_EXPORTS["grant_clusters"](view, method)
    sums = [("papers", "sum"), ("cluster", "list"), ("papers", "list")]
    grants = rows.group_by(["grant", "grant_key"], use_threads=False).aggregate(sums)
    grants = grants.rename_columns(
        {"papers_sum": "papers", "cluster_list": "clusters", "papers_list": "sizes"}
    )
    return records(grants.sort_by([("papers", "descending")])[:LISTED_ROWS])


def _read(view: View, table: Table) -> list[dict[str, Any]]:
    return records(view.table(table).read())
