import duckdb
import numpy as np
import polars
import pyarrow as pa
import pytest
from deltalake import DeltaTable

from litatlas.errors import InputError
from litatlas.spark.tasks import Removed, Tally, run_tasks
from litatlas.spark.writing import TableWriter
from litatlas.workspace.data_files import GROUP_ROWS, GROUPS_PER_FILE
from litatlas.workspace.delta import prune
from litatlas.workspace.schemas.table import PER_DOCUMENT, Table
from litatlas.workspace.snapshot import Snapshot
from litatlas.workspace.storage import Folder

COLUMNS = [("terms", pa.list_(pa.int32())), ("extra", pa.map_(pa.string(), pa.string())), ("x", pa.float32())]
TABLE = Table("table", pa.schema([*PER_DOCUMENT, *COLUMNS]))


def rows(first, beyond):
    keys = np.arange(first, beyond)
    terms, extra = [[key, 7] for key in keys.tolist()], [[("a", "b")]] * len(keys)
    return pa.table([keys, keys, terms, extra, keys / 2], schema=TABLE.schema)


def write(spark, folder, outputs_by_task, table=TABLE, patch=0):
    writer = TableWriter(table, Folder(str(folder)), patch)
    return writer.commit(run_tasks(spark, writer.write, outputs_by_task))


def latest(folder, table=TABLE):
    return Snapshot.load(table, Folder(str(folder)), DeltaTable(folder).version())


def test_what_tasks_write_is_a_delta_table_to_every_reader(spark, tmp_path):
    end = GROUP_ROWS * GROUPS_PER_FILE + 50
    outputs = [[rows(0, 5), Tally("a")], [Tally("b")], [rows(5, 9), rows(9, 9), rows(9, end), Tally("c")]]
    assert write(spark, tmp_path, outputs) == ["a", "b", "c"]
    snapshot = latest(tmp_path)
    assert snapshot.read() == rows(0, end)
    assert [(file.first_slot, file.last_slot) for file in snapshot.files] == [
        (0, 4),
        (5, end - 46),
        (end - 45, end - 1),
    ]
    assert len(snapshot.split(3)) > 1
    assert pa.concat_tables(part.read() for part in snapshot.split(3)) == rows(0, end)

    found = spark.read.format("delta").load(str(tmp_path)).where("slot = 3")
    assert [(row.terms, row.extra, row.x) for row in found.collect()] == [([3, 7], {"a": "b"}, 1.5)]
    assert polars.read_delta(tmp_path).filter(slot=3)["terms"].to_list() == [[3, 7]]
    assert duckdb.sql(f"select terms from '{tmp_path}/*.parquet' where slot = 3").fetchall() == [([3, 7],)]


def test_a_table_is_patched_replaced_and_given_other_columns(spark, tmp_path):
    write(spark, tmp_path, [[rows(0, 4)]])
    write(spark, tmp_path, [[rows(4, 6), Removed(rows(0, 1))]], patch=1)
    assert latest(tmp_path).read() == rows(1, 6)
    write(spark, tmp_path, [[]])
    assert not len(latest(tmp_path).read())

    other = Table("table", pa.schema([("name", pa.string())]))
    write(spark, tmp_path, [[pa.table({"name": ["a"]})]], other)
    assert pa.table(DeltaTable(tmp_path).scan()).to_pydict() == {"name": ["a"]}
    assert DeltaTable(tmp_path).metadata().configuration["delta.enableExpiredLogCleanup"] == "false"
    assert Snapshot.load(TABLE, Folder(str(tmp_path)), 0).read() == rows(0, 4)


def test_a_failed_job_commits_nothing_and_its_files_are_pruned(spark, tmp_path):
    writer = TableWriter(TABLE, Folder(str(tmp_path)))

    def task(piece):
        if len(piece) == 2:
            raise InputError("no good")
        return writer.write([piece])

    with pytest.raises(InputError):
        writer.commit(run_tasks(spark, task, [rows(0, 1), rows(1, 3)]))
    assert not DeltaTable.is_deltatable(str(tmp_path))
    write(spark, tmp_path, [[rows(0, 3)]])
    prune(writer.folder, {0})
    assert len(list(tmp_path.glob("*.parquet"))) == 1
