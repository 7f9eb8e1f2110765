"""Parses new and changed files on the executors, and drops the events of files that are gone."""

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from delta.tables import DeltaTable
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from litatlas.errors import InputError
from litatlas.locations import is_remote
from litatlas.sources.checksums import verify_md5
from litatlas.sources.content import faults_named
from litatlas.sources.files import InputFile
from litatlas.sources.identity import identified
from litatlas.sources.reading import read_events
from litatlas.sources.records import RECORD, REJECT
from litatlas.sources.tables import table_events
from litatlas.spark.inputs import spark_uri
from litatlas.spark.tasks import Output, Tally, run_on_frame
from litatlas.stages.context import Context
from litatlas.stages.step import Summary
from litatlas.workspace.schemas.corpus import EVENTS

Files = Mapping[str, InputFile]  # by a digest of the file's state
Counts = tuple[str, Counter[str]]

_TASK_BYTES = 32 << 20
_REMOTE_FILE_BYTES = (1 << 31) - 1  # Spark hands a remote file over as one value


def read_files(files: Files, context: Context) -> Summary:
    """The summary has each file's path and counts."""
    known = context.previous.summary if context.previous else {}
    kept = {state: entry for state, entry in known.items() if state in files}
    if context.previous and kept:
        context.inputs.workspace.restore(EVENTS, context.previous.tables[EVENTS.name])
        if gone := [state for state in known if state not in kept]:
            DeltaTable.forPath(context.spark, context.uri(EVENTS)).delete(sql.col("file").isin(gone))

    new = {state: file for state, file in files.items() if state not in kept}
    local = {state: file for state, file in new.items() if not (file.is_delta or is_remote(file.path))}
    remote = {state: file for state, file in new.items() if not file.is_delta and is_remote(file.path)}
    jobs = [(read, group) for read, group in ((_read_local, local), (_read_remote, remote)) if group]
    jobs += [(_read_delta, {state: file}) for state, file in new.items() if file.is_delta]

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for number, (read, group) in enumerate(jobs):
        for state, part in read(context, group, patch=int(bool(kept or number))):
            counts[state].update(part)
    return kept | {state: {"path": file.path, "counts": counts[state]} for state, file in new.items()}


def _read_local(context: Context, files: Files, patch: int) -> list[Counts]:
    """Tasks open the files themselves and stream them. Small files share a task."""
    cores, columns = context.spark.sparkContext.defaultParallelism, context.settings.ingest.columns
    task_bytes = min(_TASK_BYTES, sum(file.size for file in files.values()) // cores + 1)
    by_share, filled = defaultdict(list), 0
    for state, file in files.items():
        by_share[(filled + file.size // 2) // task_bytes].append(state)
        filled += file.size
    shares = list(by_share.values())

    def task(number: int) -> Output:
        for state in shares[number]:
            file = files[state]
            try:
                with Path(file.path).open("rb") as stream:
                    md5 = Path(file.md5.path).read_bytes() if file.md5 else None
                    yield from _parsed(state, file.path, stream, md5, columns)
            except OSError as error:
                raise InputError(f"{file.path}: {error.strerror or error}.") from None

    return context.write_from_tasks(EVENTS, task, len(shares), patch)


def _read_remote(context: Context, files: Files, patch: int) -> list[Counts]:
    for file in files.values():
        if not 0 < file.size <= _REMOTE_FILE_BYTES:
            raise InputError(
                f"{file.path}: {'a remote file must be under 2 GB' if file.size else 'it is empty'}."
            )
    reader, columns = context.spark.read.format("binaryFile"), context.settings.ingest.columns
    states = {file.path: state for state, file in files.items()}
    md5_paths = [spark_uri(file.md5.path, escape=True) for file in files.values() if file.md5]
    md5s = {row["path"]: row["content"] for row in reader.load(md5_paths).collect()} if md5_paths else {}

    def task(_: int, batches: Iterator[pa.RecordBatch]) -> Output:
        for row in (row for batch in batches for row in batch.to_pylist()):
            path = row["path"]
            yield from _parsed(
                states[path], path, io.BytesIO(row["content"]), md5s.get(f"{path}.md5"), columns
            )

    frame = reader.load([spark_uri(path, escape=True) for path in states]).select("path", "content")
    return _write_from_frame(context, frame, task, patch)


def _read_delta(context: Context, files: Files, patch: int) -> list[Counts]:
    [(state, file)] = files.items()
    task = partial(_delta_rows, state, file.path, context.settings.ingest.columns)
    frame = context.spark.read.format("delta").load(spark_uri(file.path))
    return _write_from_frame(context, frame, task, patch)


def _write_from_frame(
    context: Context, frame: DataFrame, task: Callable[[int, Iterator[pa.RecordBatch]], Output], patch: int
) -> list[Counts]:
    writer = context.writer(EVENTS, patch)
    return writer.commit(run_on_frame(frame, lambda number, batches: writer.write(task(number, batches))))


def _delta_rows(
    state: str, path: str, columns: Mapping[str, str], partition: int, batches: Iterator[pa.RecordBatch]
) -> Output:
    # A Delta table's rows have no order, so a position only tells them apart.
    position = (partition << 32) + 1
    with faults_named(path):
        for batch in batches:
            yield from _labelled(state, path, [table_events(batch, columns, position)])
            position += len(batch)


def _parsed(state: str, path: str, stream: BinaryIO, md5: bytes | None, columns: Mapping[str, str]) -> Output:
    if md5 is not None:
        verify_md5(path, stream, md5.decode(errors="replace"))
        stream.seek(0)
    return _labelled(state, path, read_events(stream, path, columns))


def _labelled(state: str, path: str, batches: Iterable[pa.RecordBatch]) -> Output:
    counts: Counter[str] = Counter()
    for batch in batches:
        records = batch.select(["pmid", "journal", "abstract"]).filter(pc.equal(batch["event"], RECORD))
        counts["events"] += len(batch)
        counts["records"] += len(records)
        counts["with_abstract"] += len(records) - records["abstract"].null_count
        counts["without_pmid"] += records["pmid"].null_count
        counts["with_journal"] += len(records) - records["journal"].null_count
        counts["rejected"] += pc.equal(batch["event"], REJECT).true_count
        events = identified(batch)
        yield events.append_column("file", pa.repeat(state, len(events))).append_column(
            "source", pa.repeat(path, len(events))
        )
    yield Tally((state, counts))
