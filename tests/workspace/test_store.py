import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from litatlas.errors import InputError
from litatlas.keys import keys_of, shard_of, slot_range, slots_of
from litatlas.workspace import manifest
from litatlas.workspace.claim import claimed, leased
from litatlas.workspace.delta import overwrite, prune
from litatlas.workspace.schemas.table import PER_DOCUMENT, Table
from litatlas.workspace.snapshot import IN_ORDER, Snapshot
from litatlas.workspace.storage import Folder
from litatlas.workspace.store import Workspace

VALUES = Table("values", pa.schema([*PER_DOCUMENT, ("value", pa.int64())]))


def rows(values):
    keys = np.array(list(values), np.int64)
    return VALUES.conform(
        pa.table({"slot": slots_of(keys), "key": keys, "value": pa.array(values.values(), pa.int64())})
    ).sort_by(IN_ORDER)


def test_keys_are_permanent():
    assert keys_of(pa.array(["123", "a", "0123"])).tolist()[:2] == [123, 4681665781835383343]
    assert slots_of(np.array([1])).tolist() == [726207246]


@pytest.mark.parametrize("shards", [1, 3, 7, 64])
def test_slot_ranges_are_the_shards(shards):
    for shard in range(shards):
        first, beyond = slot_range(shard, shards)
        assert shard_of(np.array([first - 1, first, beyond - 1, beyond]), shards).tolist() == [
            shard - 1,
            shard,
            shard,
            shard + 1,
        ]


def test_a_table_of_many_chunks_reads_back_in_the_order_written(tmp_path):
    values = pa.chunked_array(np.arange(200_000).reshape(100, -1))
    overwrite(Folder(str(tmp_path)), pa.table({"value": values}))
    [file] = DeltaTable(tmp_path).file_uris()
    assert pq.read_table(file)["value"].equals(values)


@pytest.mark.parametrize("seed", range(3))
def test_a_patched_table_reads_as_its_latest_rows(tmp_path, seed):
    random, folder = np.random.default_rng(seed), Folder(str(tmp_path))
    truth = dict.fromkeys(range(1, 80), 0)
    overwrite(folder, VALUES.stored(rows(truth)))
    for patch in range(1, 5):
        touched = (1 + random.choice(100, 20, replace=False)).tolist()
        changed, removed = dict.fromkeys(touched[:14], patch), dict.fromkeys(touched[14:], 0)
        appended = [VALUES.stored(rows(changed), patch), VALUES.tombstones(rows(removed), patch)]
        write_deltalake(folder.uri, pa.concat_tables(appended), mode="append")
        truth = {key: value for key, value in (truth | changed).items() if key not in removed}

        snapshot, expected = Snapshot.load(VALUES, folder, patch), rows(truth)
        assert (len(snapshot), snapshot.patches) == (len(truth), patch)
        assert snapshot.read() == pa.concat_tables(snapshot.shard(shard, 3) for shard in range(3)) == expected
        assert snapshot.read(["key"], pc.field("value") == 0) == expected.filter(
            pc.field("value") == 0
        ).select(["key"])
        assert snapshot.rows_of(rows(changed)) == rows(changed)
        assert snapshot.rows_of(expected[::5]) == expected[::5]


def test_pruning_keeps_the_named_versions_and_bounds_files_and_log(tmp_path):
    folder = Folder(str(tmp_path))
    for version in range(35):
        overwrite(folder, VALUES.stored(rows({1: version})))
    (tmp_path / "part-of-a-dead-writer.parquet").touch()
    prune(folder, {23, 30})
    assert [
        Snapshot.load(VALUES, folder, version).read()["value"][0].as_py() for version in (23, 30, 34)
    ] == [23, 30, 34]
    assert len(list(tmp_path.glob("*.parquet"))) == 3
    assert len(list(tmp_path.glob("_delta_log/*.json"))) <= 16


def test_arrays_come_back_aligned_and_changing_them_leaves_the_file(tmp_path):
    folder = Folder(str(tmp_path / "new"))
    arrays = {
        "odd": np.arange(3, dtype=np.uint8),
        "matrix": np.eye(3)[:, :2],
        "one": np.array(7),
        "none": np.zeros((0, 4), np.float32),
    }
    folder.save_arrays("a", arrays)
    folder.load_arrays("a")["matrix"][:] = 5
    for name, array in folder.load_arrays("a").items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
        assert not array.size or array.ctypes.data % 64 == 0


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), Folder(str(tmp_path)).writing("a") as stream:
        stream.write(bytes(1 // 0))
    assert not list(tmp_path.iterdir())


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(manifest, "FORMAT_VERSION", manifest.FORMAT_VERSION + 1)
        Workspace(tmp_path).manifest.save()
    with pytest.raises(InputError, match="newer litatlas"):
        Workspace(tmp_path)


@pytest.mark.parametrize("claim", [claimed, leased])
def test_a_second_run_is_refused_until_the_first_ends(tmp_path, claim):
    root = Folder(str(tmp_path))
    for _ in range(2):
        with claim(root), pytest.raises(InputError, match="Another run"), claim(root):
            pass


def test_a_lease_is_renewed_while_its_run_lives_and_lapses_after(tmp_path):
    root = Folder(str(tmp_path))
    with leased(root, seconds=1):
        time.sleep(1.3)
        with pytest.raises(InputError, match="Another run"), leased(root):
            pass
    (tmp_path / "claim" / "until-0").unlink()  # as if the run had died at once
    with leased(root):
        assert DeltaTable(tmp_path / "claim").version() == 1
