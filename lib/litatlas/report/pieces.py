"""What every export is made of: a release's tables, read in pieces of bounded size."""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.errors import InputError
from litatlas.sources.records import REJECT
from litatlas.workspace.schemas.corpus import DOCUMENTS, EVENTS
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.schemas.trends import THEMES
from litatlas.workspace.store import View

Pieces = Iterator[pa.Table]  # at least one, so that an empty table still has its columns
Export = Callable[[View, str | None], Pieces]


def methods_with(view: View, table: Table, method: str | None) -> list[str]:
    """The methods that have this table: all of them, or the one asked for."""
    names = view.parts(table)
    if not names:
        raise _not_reached(table)
    if method is not None and method not in names:
        raise InputError(f"This run has no {table.name} for `{method}`, only for {', '.join(names)}.")
    return [method] if method else names


def whole(view: View, table: Table) -> pa.Table:
    if not view.has(table):
        raise _not_reached(table)
    return view.table(table).read()


def rejects(view: View) -> pa.Table:
    rows = view.table(EVENTS).read(["source", "position", "reason"], pc.field("event") == REJECT)
    return rows.sort_by([("source", "ascending"), ("position", "ascending")])


def pooled_themes(view: View) -> pa.Table:
    """Those of all years and journals."""
    return view.table(THEMES).read(where=pc.field("period").is_null() & pc.field("journal").is_null())


def with_ids(view: View, table: Table) -> Pieces:
    """A per-document table's pieces, each with its documents' ids."""
    for ids, rows in zip(view.table(DOCUMENTS).pieces(["id"]), view.table(table).pieces(), strict=True):
        yield rows.append_column("id", ids["id"]).sort_by("key")


def with_method(method: str, rows: pa.Table) -> pa.Table:
    return rows.add_column(0, "method", pa.repeat(method, len(rows)))


def per_method(table: Table) -> Export:
    """A small table that each method has, with a `method` column."""
    return lambda view, method: (
        with_method(name, whole(view, table.of(name))) for name in methods_with(view, table, method)
    )


def _not_reached(table: Table) -> InputError:
    return InputError(f"This run has no {table.name}. `litatlas status` shows which stages it reached.")
