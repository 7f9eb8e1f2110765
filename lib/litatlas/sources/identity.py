"""A record's id and content hash."""

from hashlib import sha1

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, Column
from litatlas.keys import keys_of, slots_of
from litatlas.sources.columns.cells import mask
from litatlas.sources.matching import title_keys
from litatlas.sources.records import CONTENT, RECORD
from litatlas.sources.user_tables import normalise_ids
from litatlas.text.hashing import text_hashes

CLUES = ("doi_hash", "title_hash")


def identified(events: pa.RecordBatch) -> pa.Table:
    """Events with their provisional id, its key and slot, and the `CLUES` that duplicates are found by."""
    table = pa.table(events)
    ids = pc.coalesce(events["id"], events["pmid"], doi_ids(events["doi"]))
    unnamed = pc.and_(ids.is_null(), pc.equal(events["event"], RECORD))
    hashes = [f"hash:{value:016x}" for value in content_hashes(table.filter(unnamed)).view(np.uint64)]
    ids = pc.replace_with_mask(ids, unnamed, pa.array(hashes, pa.string()))
    keys = keys_of(ids.fill_null("1"))  # a reject has no id, and no use for a key
    table = table.set_column(table.schema.get_field_index("id"), "id", ids)
    added = {
        "key": pa.array(keys),
        "slot": pa.array(slots_of(keys)),
        "doi_hash": _clues(events["doi"]),
        "title_hash": _clues(title_keys(events["title"])),
    }
    for name, column in added.items():
        table = table.append_column(name, column)
    return table


def _clues(texts: pa.Array) -> pa.Array:
    return pa.array(text_hashes(texts).view(np.int64), mask=mask(texts.is_null()))


def doi_ids(dois: Column) -> Column:
    return pc.binary_join_element_wise("doi:", dois, "")


def content_hashes(records: pa.Table) -> Array:
    """64 bits of a hash of all that each record says. A null list and an empty one say the same."""
    parts = [_as_text(records[name].combine_chunks()).fill_null("") for name in CONTENT.names]
    texts = pc.binary_join_element_wise(*parts, "\x1e").cast(pa.binary()).to_pylist()
    return np.frombuffer(b"".join(sha1(text, usedforsecurity=False).digest()[:8] for text in texts), np.int64)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_map(column.type):
        entries = pc.binary_join_element_wise(column.keys, column.items.fill_null(""), "\x1d")
        column = pa.ListArray.from_arrays(column.offsets, entries)
    return pc.binary_join(column, "\x1f") if pa.types.is_list(column.type) else column.cast(pa.string())


def rows_named(documents: pa.Table, ids: Column) -> Array:
    """The row of `documents` (id, pmid, doi) that each id names, as a user types it; -1 if none does."""
    typed = pc.unique(ids).drop_null()
    normal = normalise_ids(typed)
    names = (documents["id"], documents["pmid"], doi_ids(documents["doi"]))
    found = (pc.index_in(normal, column, skip_nulls=True) for column in names)
    rows = pc.coalesce(pc.index_in(typed, documents["id"]), *found)
    return rows.take(pc.index_in(ids, typed)).fill_null(-1).to_numpy().astype(np.int64)
