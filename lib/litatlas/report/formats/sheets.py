"""CSV and xlsx. Lists become text, and users' text stays text in a spreadsheet."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from litatlas.arrays import list_column, list_offsets
from litatlas.errors import InputError

_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767


def inert(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """A spreadsheet takes a delimited cell that starts with one of these for a formula, quoted or not."""
    starts = pc.binary_slice(texts.cast(pa.binary()), 0, 1)
    is_formula = pc.is_in(starts, pa.array([*"=+-@\t\r"], pa.binary()))
    if not pc.any(is_formula).as_py():
        return texts
    return pc.binary_join_element_wise(pc.if_else(is_formula, "'", ""), texts, "")


def require_sheet_for(rows: int) -> None:
    if rows >= _SHEET_ROWS:  # one is the header
        raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows, and the table has more. Use .csv or .parquet.")


def write_csv(file: pa.NativeFile, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    header = inert(pa.chunked_array([schema.names])).to_pylist()
    with pyarrow.csv.CSVWriter(file, _flat(schema.empty_table()).rename_columns(header).schema) as writer:
        for piece in map(_flat, pieces):
            columns = [
                inert(column) if pa.types.is_string(column.type) else column for column in piece.columns
            ]
            writer.write_table(pa.table(columns, header))


def write_xlsx(file: pa.NativeFile, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    import xlsxwriter  # slow to load, and few commands need it

    with xlsxwriter.Workbook(
        file, {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True}
    ) as book:
        sheet, written = book.add_worksheet(), 0
        # Left to itself, `write` takes some strings for formulas or links.
        sheet.add_write_handler(
            str,
            lambda sheet, row, column, text, style=None: sheet.write_string(row, column, _cell(text), style),
        )
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, schema.names, book.add_format({"bold": True}))
        for piece in pieces:
            require_sheet_for(written + len(piece))
            for batch in _flat(piece).to_batches(8192):
                for row in zip(*batch.to_pydict().values(), strict=True):
                    written += 1
                    sheet.write_row(written, 0, row)


def _flat(piece: pa.Table) -> pa.Table:
    columns = [_joined(column) if pa.types.is_list(column.type) else column for column in piece.columns]
    return pa.table(columns, piece.column_names)


def _joined(lists: pa.ChunkedArray) -> pa.ChunkedArray:
    """Null items are left out, since Arrow joins a list that holds one to null."""
    items = pc.list_flatten(lists).cast(pa.string()).combine_chunks()
    kept_before = np.append(0, np.cumsum(items.is_valid().to_numpy(zero_copy_only=False)))
    texts = pc.binary_join(list_column(kept_before[list_offsets(lists)], items.drop_null()), "; ")
    return pc.if_else(lists.is_valid(), texts, None)


def _cell(text: str) -> str:
    mark = " [cut: too long for a cell]"
    text = text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - len(mark)] + mark
    # XlsxWriter would copy <r>…</r> into the file as markup; a trailing space keeps it text.
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
