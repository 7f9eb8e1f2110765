"""Columns of any type as text, or as lists of text."""

import json
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, Column, list_column, list_offsets, row_numbers
from litatlas.text.cleaning import without_placeholders

TEXTS = pa.list_(pa.string())
_NAME_FIELDS = ("descriptor_name", "display_name", "name", "term", "keyword", "pmid", "doi", "DOI", "id")
# A list as Python or JSON prints it, which is how data frames save one to CSV.
_PRINTED_LIST = r"""(?s)^\[(?:\s*['"].*['"]\s*|[\d, ]*)\]$"""


def is_list(column: pa.Array) -> bool:
    return isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray)


def as_text(column: pa.Array) -> pa.Array:
    """Trimmed text, null where blank. 2019.0 is "2019", and a list is joined by "; "."""
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary_decode())
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 1e18))
        integers = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(integers, pc.if_else(pc.is_nan(column), None, column).cast(pa.string()))
    if is_list(column) and not pa.types.is_nested(column.type.value_type):
        column = pc.binary_join(map_items(column, as_text), "; ")
    elif pa.types.is_nested(column.type):
        cells = column.to_pylist()
        column = pa.array(
            [json.dumps(cell, default=str, ensure_ascii=False) if cell else None for cell in cells]
        )
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    return pc.if_else(pc.equal(text, ""), None, text)


def as_name(column: pa.Array) -> pa.Array:
    """As `as_text`; but an object, such as an author, is known by its name."""
    if not pa.types.is_struct(column.type):
        return as_text(column)
    fields = dict(zip(column.type.names, column.flatten(), strict=True))
    names = [as_text(fields[name]) for name in _NAME_FIELDS if name in fields]
    if "family" in fields and "given" in fields:
        family, given = as_text(fields["family"]), as_text(fields["given"])
        names = [pc.binary_join_element_wise(family, given, ", "), family, *names]
    return pc.coalesce(*names) if names else as_text(column)


def as_lists(column: pa.Array, separator: str = r"[;|]") -> pa.ListArray:
    """A list column as it is, and text split at the pattern `separator`."""
    if is_list(column):
        return map_items(column, as_name)
    text = without_placeholders(as_text(column))
    printed = pc.match_substring_regex(text, _PRINTED_LIST)
    if pc.any(printed).as_py():
        items = pc.replace_substring_regex(text, r"""'([^']*)',?|"([^"]*)",?|(\d+),?|^\[|\]$""", r"\1\2\3; ")
        text = pc.if_else(printed, items, text)
    return map_items(pc.split_pattern_regex(text, separator), as_text)


def map_items(lists: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.ListArray:
    """Change the items of all lists at once. Those that become null are left out."""
    return lists_of(row_numbers(list_offsets(lists)), change(pc.list_flatten(lists)), len(lists))


def lists_of(rows: Array, items: pa.Array, count: int, distinct: bool = False) -> pa.ListArray:
    """`count` lists, from items and their rows in rising order. Null items are left out."""
    if items.null_count:
        rows, items = rows[mask(items.is_valid())], items.drop_null()
    if distinct:
        codes = items.dictionary_encode().indices.to_numpy()
        firsts = np.sort(np.unique(rows.astype(np.int64) << 32 | codes, return_index=True)[1])
        rows, items = rows[firsts], items.take(firsts)
    return list_column(np.searchsorted(rows, np.arange(count + 1)), items)


def united(columns: Sequence[pa.ListArray]) -> pa.ListArray:
    """Each row's items from all the columns, each once, in order of first appearance."""
    rows = np.concatenate([row_numbers(list_offsets(column)) for column in columns])
    items, order = pa.concat_arrays([column.flatten() for column in columns]), np.argsort(rows, kind="stable")
    return lists_of(rows[order], items.take(order), len(columns[0]), distinct=True)


def mask(condition: Column) -> Array:
    """As NumPy booleans, with null as false."""
    return condition.fill_null(False).to_numpy(zero_copy_only=False)


def once_each(texts: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply `change` to each distinct text only once."""
    encoded = texts.dictionary_encode()
    return change(encoded.dictionary).take(encoded.indices)


def extract(texts: pa.Array, pattern: str) -> pa.Array:
    """What the pattern's one named group matches, or null."""
    return pc.extract_regex(texts, pattern).flatten()[0]
