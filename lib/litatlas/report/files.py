"""Writes a table to a file in the format that its name asks for."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from litatlas.errors import InputError
from litatlas.report.formats.json_lines import write_jsonl
from litatlas.report.formats.ris import write_ris
from litatlas.report.formats.sheets import write_csv, write_xlsx
from litatlas.report.formats.vosviewer import write_json, write_text
from litatlas.workspace.storage import Folder


def write_table(pieces: Iterator[pa.Table], path: Path) -> int:
    """Returns the number of rows. A failure leaves an existing file as it was."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: the name must end in one of {', '.join(_WRITERS)}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    first, rows = next(pieces), 0

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for piece in chain([first], pieces):
            rows += len(piece)
            yield piece

    with ExitStack() as stack:
        try:
            file = stack.enter_context(Folder(str(path.absolute().parent)).writing(path.name))
        except OSError as error:
            raise InputError(
                f"Cannot write {path}: {os.strerror(error.errno) if error.errno else error}."
            ) from None
        write(file, first.schema, counted())
    return rows


def _write_parquet(file: pa.NativeFile, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for piece in pieces:
            writer.write_table(piece)


_WRITERS: dict[str, Callable[[pa.NativeFile, pa.Schema, Iterable[pa.Table]], None]] = {
    ".parquet": _write_parquet,
    ".csv": write_csv,
    ".jsonl": write_jsonl,
    ".xlsx": write_xlsx,
    ".ris": write_ris,
    ".json": write_json,
    ".txt": write_text,
}
