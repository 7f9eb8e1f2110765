"""Excel and OpenDocument workbooks, by calamine."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from litatlas.errors import InputError
from litatlas.sources import limits
from litatlas.sources.formats.entries import Rows
from litatlas.sources.formats.grids import HeaderScore, find_header, read_grid

HeaderLayout = Callable[[Sequence[str]], object]

_SHEET_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def read_workbook(content: bytes, score: HeaderScore, layout: HeaderLayout | None = None) -> Iterator[Rows]:
    """The sheet with the best header, and those of the same `layout`. Others may be covers or summaries."""
    from python_calamine import CalamineWorkbook

    if content.startswith(b"PK"):
        _check_archive(content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
        sheets = (sheet for sheet in map(load, workbook.sheet_names) if sheet.height)
        best = max(sheets, key=lambda sheet: score(_header(sheet, score)), default=None)
        if best is not None:
            for name in workbook.sheet_names:
                if name == best.name:
                    yield from read_grid(_rows(best), score)
                elif layout and layout(_header(sheet := load(name), score)) == layout(_header(best, score)):
                    yield from read_grid(_rows(sheet), score)
            return
    except InputError, GeneratorExit, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as fault:  # on some damaged files Rust panics, which is no Exception
        raise InputError(f"is not a workbook that can be read ({fault})") from None
    raise InputError("is an empty workbook")


def _check_archive(content: bytes) -> None:
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise InputError("is a truncated or damaged zip archive or workbook") from None
    names = {part.filename for part in parts}
    if "word/document.xml" in names:
        raise InputError("is a Word document, which litatlas does not read. Export the records as RIS or CSV")
    if not names & _SHEET_PARTS:
        raise InputError("is a zip archive, which litatlas does not read. Unpack it and name the folder")
    if sum(part.file_size for part in parts) > limits.UNPACKED_WORKBOOK_BYTES:
        most = limits.UNPACKED_WORKBOOK_BYTES // limits.MB
        raise InputError(f"is a workbook that unpacks to more than the limit of {most:,} MB. Save it as CSV")


def _header(sheet: Any, score: HeaderScore) -> list[str]:
    top = list(islice(_rows(sheet), limits.ROWS_ABOVE_HEADER + 1)) if sheet.height else []
    return top[find_header(top, score)[1]] if top else []


def _rows(sheet: Any) -> Iterator[list[str]]:
    for row in sheet.iter_rows():
        yield [str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell) for cell in row]
