"""CSV and its kin, with commas, semicolons, tabs or bars."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.sources import limits
from litatlas.sources.formats.entries import Malformed, Rows, check_size, lines_of
from litatlas.sources.formats.grids import HeaderScore, Row, find_header, read_grid

_SEPARATORS = "\t,;|"
# What keeps a spreadsheet from taking a cell for a formula or a date: '=text, and ="text".
_GUARDED = r"""(?s)^'([=+\-@].*)$|^="([^"]*)"$"""


def read_delimited(text: TextIO, head: str, score: HeaderScore) -> Iterator[Rows]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ENTRY_CHARACTERS))
    first_lines = [line + "\n" for line in head.split("\n", 4 * limits.ROWS_ABOVE_HEADER)[:-1] or [head]]

    def header_by(separator: str) -> tuple[tuple[int, int], int]:
        top = list(islice(_rows(first_lines, separator), limits.ROWS_ABOVE_HEADER + 1))
        quality, place = find_header(top, score)
        return quality, len(top[place]) if top else 0

    (_, width), separator = max(
        ((header_by(sign), sign) for sign in _SEPARATORS), key=lambda pair: pair[0][0]
    )
    for batch, faults in read_grid(_rows(lines_of(text), separator, width), score):
        yield Rows(pa.record_batch([_unguarded(column) for column in batch], batch.schema.names), faults)


def _unguarded(column: pa.Array) -> pa.Array:
    guarded = pa.types.is_string(column.type) and pc.match_substring_regex(column, "^['=]").true_count
    return pc.replace_substring_regex(column, _GUARDED, r"\1\2") if guarded else column


class _Lines:
    """The lines for a CSV reader. Those of the row being read are kept, and can be given back once."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._returned: deque[str] = deque()
        self.start_row()

    def start_row(self) -> None:
        self.taken: list[str] = []
        self._characters = 0
        self._is_reread = bool(self._returned)

    def keep_first_only(self) -> None:
        if not self._is_reread:  # or a file of stray quotes would take quadratic time
            self._returned.extend(self.taken[1:])
            del self.taken[1:]

    def __iter__(self) -> _Lines:
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self.taken.append(line)
        self._characters += len(line)
        check_size(self._characters)
        return line


def _rows(lines: Iterable[str], separator: str, width: int | None = None) -> Iterator[Row]:
    """A stray quote costs one row at most: the lines that it swallowed are read again."""
    source = _Lines(lines)
    reader = csv.reader(source, delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        source.start_row()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            source.keep_first_only()
            yield _with_stray_quotes(source.taken, separator, width)
        else:
            if (
                len(source.taken) > 1
                and width
                and len(row) != width
                and _is_row(source.taken[1], separator, width)
            ):
                source.keep_first_only()
                yield _with_stray_quotes(source.taken, separator, width)
            else:
                yield row


def _is_row(line: str, separator: str, width: int) -> bool:
    return _fits(next(csv.reader([line], delimiter=separator), []), separator, width)


def _fits(cells: list[str], separator: str, width: int | None) -> bool:
    """Tab-delimited rows may end in one tab more, or fewer, than their header."""
    return width is None or abs(len(cells) - width) <= (separator == "\t")


def _with_stray_quotes(lines: list[str], separator: str, width: int | None) -> Row:
    """Web of Science and others never quote, so a quote in their cells is text."""
    line = lines[0].rstrip("\n")
    if len(lines) == 1 and (separator == "\t" or line.count('"') % 2 == 0):
        literal, lenient = line.split(separator), next(csv.reader([line], delimiter=separator), [])
        for cells in [literal, lenient] if separator == "\t" else [lenient, literal]:
            if _fits(cells, separator, width):
                return cells
    return Malformed(f"a quote is not closed, or not doubled, in the row that starts {line[:40]!r}")
