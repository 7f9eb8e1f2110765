"""What the readers of text formats give, entry by entry, and its way into Arrow batches."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TextIO

import pyarrow as pa

from litatlas.errors import InputError
from litatlas.sources import limits
from litatlas.sources.records import BATCH_ROWS


class Malformed(NamedTuple):
    reason: str


class Rows(NamedTuple):
    """Columns as published. A malformed entry is a row of nulls, with its reason under its row number."""

    batch: pa.RecordBatch
    faults: dict[int, str]


Entry = dict[str, Any] | Malformed

_BATCH_CHARACTERS = 64 * limits.MB


def lines_of(text: TextIO, longest: int = limits.ENTRY_CHARACTERS) -> Iterator[str]:
    while line := text.readline(longest + 1):
        check_size(len(line), longest)
        yield line.lstrip("\ufeff")  # files joined end to end keep their byte-order marks


def check_size(characters: int, most: int = limits.ENTRY_CHARACTERS) -> None:
    if characters > most:
        raise InputError(f"has a line or an entry beyond the limit of {most // limits.MB} MB")


def rows_of_cells(headers: Sequence[str], rows: Iterable[Sequence[str] | Malformed]) -> Iterator[Rows]:
    blank = [""] * len(headers)
    for chunk, faults in _chunks(rows, blank):
        columns = zip(*chunk, strict=True) if chunk else [()] * len(headers)
        yield Rows(
            pa.record_batch([pa.array(cells, pa.string()) for cells in columns], list(headers)), faults
        )


def rows_of_entries(entries: Iterable[Entry], headers: Sequence[str] = ()) -> Iterator[Rows]:
    """Every batch has the columns of those before it, since an entry may leave out what it lacks."""
    seen = dict.fromkeys(headers)
    for chunk, faults in _chunks(entries, {}):
        for entry in chunk:
            if not entry.keys() <= seen.keys():
                seen.update(dict.fromkeys(entry))
        if len(seen) > limits.COLUMNS:
            raise InputError(f"has more than {limits.COLUMNS:,} columns")
        columns = {name: _column([entry.get(name) for entry in chunk]) for name in seen}
        yield Rows(pa.record_batch(columns or {"": pa.nulls(len(chunk))}), faults)


def _chunks(rows: Iterable[Any], blank: Any) -> Iterator[tuple[list[Any], dict[int, str]]]:
    """At least one chunk, so that the header of an empty table is checked too."""
    chunk: list[Any] = []
    faults: dict[int, str] = {}
    characters = 0
    for row in rows:
        if len(chunk) == BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield chunk, faults
            chunk, faults, characters = [], {}, 0
        if isinstance(row, Malformed):
            faults[len(chunk)], row = row.reason, blank
        chunk.append(row)
        cells = row.values() if isinstance(row, dict) else row
        characters += sum([len(cell) + 8 for cell in cells if isinstance(cell, str)])
    yield chunk, faults


def _column(values: list[Any]) -> pa.Array:
    """Typed where the values agree. JSON may mix numbers with text, and lists with single values."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) <= 1:
        try:
            return pa.array(values)
        except pa.ArrowException, OverflowError:
            pass
    if list in kinds:
        items = [_items(value) for value in values]
        if all(isinstance(item, dict) for cell in items for item in cell):
            return pa.array([[{key: _text(item[key]) for key in item} for item in cell] for cell in items])
        return pa.array([[_text(item) for item in cell] for cell in items], pa.list_(pa.string()))
    return pa.array([_text(value) for value in values], pa.string())


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else text.split("; ") if (text := _text(value)) else []


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
