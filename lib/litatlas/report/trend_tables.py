"""The exports of `trends`."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.errors import InputError
from litatlas.report.pieces import Export, Pieces, with_ids
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.schemas.trends import DOCUMENT_THEMES, THEME_MEMBERS, TRENDS_TABLES
from litatlas.workspace.store import View

_RUN_ROWS = 1_000_000  # sorted at once


def _export(table: Table, view: View, _: str | None) -> Pieces:
    if not view.has(table):
        raise InputError(f"This run has no {table.name}. Make it with `litatlas trends`.")
    if table == DOCUMENT_THEMES:
        columns = ["id", *table.schema.names[2:]]
        yield from (rows.select(columns) for rows in with_ids(view, table))
    elif table == THEME_MEMBERS:
        members = view.table(table)
        runs = members.split(1 + len(members) // _RUN_ROWS) or [members]
        yield from (_in_order(run.read()) for run in runs)
    else:
        yield view.table(table).read()


def _in_order(members: pa.Table) -> pa.Table:
    """The pooled themes first, and each theme's most typical papers first."""
    scope = [members[name].fill_null("") for name in ("journal", "period")]
    keys = pa.table([*scope, members["theme"], pc.negate(members["cosine"]), members["id"]], list("abcde"))
    return members.take(pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]))


TREND_EXPORTS: dict[str, Export] = {table.name: partial(_export, table) for table in TRENDS_TABLES}
