"""One version of a Delta table, read through Arrow with no JVM. It pickles, so tasks read their own shards."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from deltalake import DeltaTable

from litatlas.keys import SLOT_BITS, slot_range
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.storage import Folder

IN_ORDER = [("slot", "ascending"), ("key", "ascending")]

_READ_ROWS = 65_536
_COUNTED_AT_ONCE = 2_000_000
_ALL_SLOTS = (0, 1 << SLOT_BITS)


class DataFile(NamedTuple):
    patch: int  # 0 for the table as last written whole
    first_slot: int
    last_slot: int
    path: str
    rows: int


@dataclass(frozen=True)
class Snapshot:
    table: Table
    folder: Folder
    files: tuple[DataFile, ...]

    @classmethod
    def load(cls, table: Table, folder: Folder, version: int) -> Self:
        actions = pa.table(DeltaTable(folder.native_uri, version).get_add_actions(flatten=True)).to_pylist()
        files = (
            DataFile(
                action.get("min.patch") or 0,
                action.get("min.slot") or _ALL_SLOTS[0],
                action.get("max.slot") or _ALL_SLOTS[1] - 1,
                unquote(action["path"]),
                action["num_records"],
            )
            for action in actions
            if action["num_records"] != 0
        )
        return cls(table, folder, tuple(sorted(files)))

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        stored = sum(file.rows for file in self.files)
        if not self.patches:
            return stored
        shards = 1 + stored // _COUNTED_AT_ONCE
        parts = (self._parts(slot_range(shard, shards), ["key"], None) for shard in range(shards))
        return sum(len(base) + len(patches) for base, patches in parts)

    @property
    def patches(self) -> int:
        """How many times rows were appended since the table was last written whole."""
        return self.files[-1].patch if self.files else 0

    def read(self, columns: Sequence[str] | None = None, where: pc.Expression | None = None) -> pa.Table:
        return self._read(_ALL_SLOTS, columns, where)

    def shard(self, shard: int, shards: int, columns: Sequence[str] | None = None) -> pa.Table:
        """Shard `shard` of `shards` of a per-document table, for any count, whatever it was written with."""
        return self._read(slot_range(shard, shards), columns, None)

    def pieces(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A per-document table in pieces of bounded size. Pieces of any two such tables line up."""
        shards = max(1, -(-len(self) // _READ_ROWS))
        return (self.shard(shard, shards, columns) for shard in range(shards))

    def split(self, count: int) -> list[Self]:
        """A table that is not per document, as at most `count` sets of whole files, of about equal rows."""
        parts, before = defaultdict(list), 0
        for file in self.files:
            parts[(before + file.rows // 2) * count // len(self)].append(file)
            before += file.rows
        return [replace(self, files=tuple(files)) for files in parts.values()]

    def rows_of(self, documents: pa.Table, columns: Sequence[str] | None = None) -> pa.Table:
        """The rows of some documents (slot, key). If the patches have them all, nothing else is read."""
        slots, wanted = documents["slot"].to_numpy(), pc.field("key").isin(documents["key"].combine_chunks())
        wanted &= pc.field("slot").isin(slots)  # slots are sorted, so this skips whole row groups
        span = (int(slots.min()), int(slots.max()) + 1) if len(slots) else (0, 0)
        if self.patches:
            patched = replace(self, files=tuple(file for file in self.files if file.patch))
            if len(rows := patched._read(span, columns, wanted)) == len(documents):
                return rows
        return self._read(span, columns, wanted)

    def _read(
        self, slots: tuple[int, int], columns: Sequence[str] | None, where: pc.Expression | None
    ) -> pa.Table:
        names = list(columns or self.table.schema.names)
        if not self.patches:
            return self._scan(self.files, slots, names, where).combine_chunks()
        parts = self._parts(slots, list(dict.fromkeys(["slot", "key", *names])), where)
        return pa.concat_tables(parts).sort_by(IN_ORDER).select(names)

    def _parts(self, slots: tuple[int, int], names: list[str], where: pc.Expression | None) -> list[pa.Table]:
        """The rows that no patch has replaced, and the patches' rows that stand."""
        patch_files = [file for file in self.files if file.patch]
        written = self._scan(patch_files, slots, ["key", "patch"], None)
        keys, from_end = np.unique(written["key"].to_numpy()[::-1], return_index=True)
        last_patch = written["patch"].to_numpy()[::-1][from_end]
        patches = self._scan(patch_files, slots, [*names, "patch", "removed"], where)
        is_latest = (
            patches["patch"].to_numpy() == last_patch[np.searchsorted(keys, patches["key"].to_numpy())]
        )
        base = self._scan([file for file in self.files if not file.patch], slots, names, where)
        return [
            base.filter(pc.invert(pc.is_in(base["key"], pa.array(keys)))),
            patches.filter(is_latest).filter(~pc.field("removed")).select(names),
        ]

    def _scan(
        self,
        files: Sequence[DataFile],
        slots: tuple[int, int],
        names: list[str],
        where: pc.Expression | None,
    ) -> pa.Table:
        first, last = slots[0], slots[1] - 1
        files = [file for file in files if file.first_slot <= last and file.last_slot >= first]
        if not all(first <= file.first_slot and file.last_slot <= last for file in files):
            inside = (pc.field("slot") >= first) & (pc.field("slot") <= last)
            where = inside if where is None else inside & where
        filesystem, root = self.folder.resolve()
        paths = [f"{root}/{file.path}" for file in files]
        return ds.dataset(paths, self.table.stored_schema, "parquet", filesystem).to_table(names, where)
