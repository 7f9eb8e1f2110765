"""Delta tables as the driver writes, commits and prunes them, through deltalake."""

import re
from collections.abc import Collection

import pyarrow as pa
from deltalake import DeltaTable, Schema, write_deltalake
from deltalake.transaction import AddAction, create_table_with_add_actions

from litatlas.workspace.storage import Folder

INDEXED_COLUMNS = 2  # a table's first, which have statistics in the log: mostly `slot` and `patch`

_PROPERTIES = {
    "delta.dataSkippingNumIndexedCols": str(INDEXED_COLUMNS),
    "delta.checkpointInterval": "10",
    # Delta would drop log entries by age, also those of a run that is still kept. `prune` drops them by need.
    "delta.enableExpiredLogCleanup": "false",
}


def overwrite(folder: Folder, rows: pa.Table) -> None:
    """As one file, so that rows read back in the order written."""
    write_deltalake(
        folder.native_uri,
        rows.combine_chunks(),  # deltalake interleaves chunks
        mode="overwrite",
        schema_mode="overwrite",
        configuration=_PROPERTIES,
        target_file_size=1 << 40,
    )


def commit(folder: Folder, schema: pa.Schema, files: list[AddAction], append: bool) -> None:
    """Add files that tasks have written to the table, or replace it with them, in one transaction."""
    if DeltaTable.is_deltatable(folder.native_uri):
        table = DeltaTable(folder.native_uri)
        table.create_write_transaction([*files], "append" if append else "overwrite", schema)
    else:
        create_table_with_add_actions(
            folder.native_uri, Schema.from_arrow(schema), files, configuration=_PROPERTIES
        )


def prune(folder: Folder, versions: Collection[int]) -> None:
    """Remove the data files and log entries that neither these versions nor the latest need."""
    log = folder / "_delta_log"
    entries = {name: int(found[0]) for name in log.names() if (found := re.search(r"\d{20}", name))}
    if not entries:
        return
    table = DeltaTable(folder.native_uri)
    needed: set[str] = set()
    for version in sorted({*versions, table.version()}):
        table.load_as_version(version)
        needed.update(uri.rpartition("/")[2] for uri in table.file_uris())
    # Not VACUUM, which would add two commits each time, and leaves a dead writer's files for a week.
    for name in folder.names():
        if ".parquet" in name and name not in needed:
            folder.remove(name)
    checkpoints = (version for name, version in entries.items() if name.endswith(".checkpoint.parquet"))
    start = max((version for version in checkpoints if version <= min(versions)), default=0)
    for name, version in entries.items():
        if version < start:
            log.remove(name)
