"""VOSviewer's JSON file, and its map and network files."""

import json
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.errors import InputError
from litatlas.report.formats.sheets import inert
from litatlas.report.vosviewer import LINK_COLUMNS, links_of

_ITEM = ["id", "label", "description", "x", "y", "cluster"]


def write_json(file: pa.NativeFile, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    if not {*_ITEM, "ties"} <= set(schema.names):
        raise InputError("Only `vosviewer` can be written as .json. For this table, use .jsonl.")
    items = pa.concat_tables(pieces)

    def item(row: dict[str, Any]) -> dict[str, Any]:
        measures = {
            f"{kind}s": {name[len(kind) + 1 : -1]: row[name] for name in row if name.startswith(f"{kind}<")}
            for kind in ("weight", "score")
        }
        return {name: row[name] for name in _ITEM} | {
            kind: values for kind, values in measures.items() if values
        }

    colours = dict(zip(items["cluster"].to_pylist(), items["cluster_label"].to_pylist(), strict=True))
    network = {
        "items": [item(row) for row in items.to_pylist()],
        "links": links_of(items).to_pylist(),
        "clusters": [{"cluster": number, "label": label} for number, label in sorted(colours.items())],
    }
    file.write(json.dumps({"network": network}).encode())


def write_text(file: pa.NativeFile, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    """Tab-delimited. A map file has a header, and a network file has none."""
    is_map = schema.names[: len(_ITEM)] == _ITEM and "ties" not in schema.names
    if not is_map and schema.names != LINK_COLUMNS:
        raise InputError("Only `vosviewer_map` and `vosviewer_network` can be written as .txt.")
    file.write(("\t".join(schema.names) + "\n").encode() * is_map)
    for piece in pieces:
        columns = [
            pc.binary_join_element_wise('"', inert(column), '"', "")
            if pa.types.is_string(column.type)
            else column.cast(pa.string())
            for column in piece.columns
        ]
        lines = pc.binary_join_element_wise(*columns, "\t").to_pylist()
        file.write("".join(f"{line}\n" for line in lines).encode())
