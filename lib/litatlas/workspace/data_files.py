"""A table's Parquet files, as a task writes them. No reader sees one until a Delta commit names it."""

import json
import time
import uuid
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from deltalake.transaction import AddAction

from litatlas.workspace.delta import INDEXED_COLUMNS
from litatlas.workspace.storage import Folder

GROUP_ROWS = 4096  # small, so that `similar` reads one document without its whole shard
GROUPS_PER_FILE = 16  # about a shard, so that a task can hold any one file


def write_files(folder: Folder, task: int, pieces: Iterable[pa.Table]) -> list[AddAction]:
    """The files' names sort by task, and then in the order written."""
    groups, attempt = _row_groups(pieces), uuid.uuid4().hex
    return [
        _write_file(
            folder,
            f"part-{task:05}-{number:05}-{attempt}.parquet",
            first.schema,
            chain([first], islice(groups, GROUPS_PER_FILE - 1)),
        )
        for number, first in enumerate(groups)
    ]


def _row_groups(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting = None
    for piece in pieces:
        waiting = pa.concat_tables([waiting, piece]) if waiting else piece
        while len(waiting) >= GROUP_ROWS:
            yield waiting[:GROUP_ROWS]
            waiting = waiting[GROUP_ROWS:]
    if waiting:
        yield waiting


def _write_file(folder: Folder, name: str, schema: pa.Schema, groups: Iterable[pa.Table]) -> AddAction:
    indexed = []
    with folder.writing(name) as stream:
        with pq.ParquetWriter(stream, schema, **_encodings(schema)) as writer:
            for group in groups:
                writer.write_table(group)
                indexed.append(group.select(schema.names[:INDEXED_COLUMNS]))
        size = stream.tell()
    return AddAction(
        name, size, {}, time.time_ns() // 1_000_000, True, _statistics(pa.concat_tables(indexed))
    )


def _encodings(schema: pa.Schema) -> dict[str, Any]:
    """LZ4 is as small as Snappy on text, and reads three times as fast. Dictionaries gain little beside it."""
    numbers = (pa.list_(pa.int32()), pa.list_(pa.int64()))
    packed = [f"{field.name}.list.element" for field in schema if field.type in numbers]
    return {
        "compression": "lz4",
        "use_dictionary": False,
        "column_encoding": dict.fromkeys(packed, "DELTA_BINARY_PACKED"),
        "write_statistics": [field.name for field in schema if not pa.types.is_nested(field.type)],
        "store_schema": False,
    }


def _statistics(rows: pa.Table) -> str:
    """As the Delta protocol spells them. Readers skip files by these."""
    names = [
        field.name for field in rows.schema if pa.types.is_integer(field.type) or field.type == pa.string()
    ]
    filled = [name for name in names if rows[name].null_count < len(rows)]
    return json.dumps(
        {
            "numRecords": len(rows),
            "minValues": {name: pc.min(rows[name]).as_py() for name in filled},
            "maxValues": {name: pc.max(rows[name]).as_py() for name in filled},
            "nullCount": {name: rows[name].null_count for name in names},
        }
    )
