"""JSON Lines, a column at a time: a Python object for each cell would take most of a long export."""

import json
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import list_column, list_offsets

_BATCH_ROWS = 8192


def write_jsonl(file: pa.NativeFile, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    openings = [f"{', ' if place else '{'}{_quoted(name)}: " for place, name in enumerate(schema.names)]
    for batch in (batch for piece in pieces for batch in piece.to_batches(_BATCH_ROWS)):
        parts = (part for pair in zip(openings, map(_as_json, batch.columns), strict=True) for part in pair)
        lines = pc.binary_join_element_wise(*parts, "}\n", "")
        file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer())


def _as_json(values: pa.Array) -> pa.Array:
    if pa.types.is_list(values.type):
        items = pc.binary_join(list_column(list_offsets(values), _as_json(values.flatten())), ", ")
        texts = pc.if_else(values.is_valid(), pc.binary_join_element_wise("[", items, "]", ""), None)
    elif pa.types.is_string(values.type):
        texts = pc.binary_join_element_wise('"', values, '"', "")
        needs_escapes = pc.match_substring_regex(values, r'["\\\x00-\x1f]').fill_null(False)
        escaped = pa.array(map(_quoted, values.filter(needs_escapes).to_pylist()), pa.string())
        texts = pc.replace_with_mask(texts, needs_escapes, escaped)
    elif pa.types.is_floating(values.type):
        texts = pc.if_else(pc.is_finite(values), values, None).cast(pa.float64()).cast(pa.string())
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))  # readers would take it for an integer
        texts = pc.binary_join_element_wise(texts, pc.if_else(is_whole, ".0", ""), "")
    else:
        texts = values.cast(pa.string())
    return texts.fill_null("null")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
