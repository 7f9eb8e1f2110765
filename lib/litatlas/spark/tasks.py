"""The shapes of Spark job that stages use: map, fold and exchange."""

import gc
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Broadcast, TaskContext
from pyspark.sql import DataFrame, SparkSession

from litatlas.arrays import Array
from litatlas.errors import InputError


@dataclass(frozen=True)
class Tally:
    """Yielded by a writing task among its rows: something small for the driver."""

    value: Any


@dataclass(frozen=True)
class Removed:
    """Yielded by a task that patches a per-document table: documents (slot, key) that get tombstones."""

    documents: pa.Table


Output = Iterable[pa.Table | pa.RecordBatch | Tally | Removed]


def run_tasks[Item, Result](
    spark: SparkSession, task: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """One task per item; the results in the items' order."""
    if not items:
        return []
    return _checked(spark.sparkContext.parallelize(items, len(items)).map(partial(_guarded, task)).collect())


def run_dealt[Item, Result](
    spark: SparkSession, task: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """As `run_tasks`, with one task per core: for items that take less time than Spark needs to start one."""
    count = min(len(items), spark.sparkContext.defaultParallelism)
    hands = [items[first::count] for first in range(count)]
    results = run_tasks(spark, lambda hand: [task(item) for item in hand], hands)
    return [results[number % count][number // count] for number in range(len(items))]


def run_on_frame[Result](
    frame: DataFrame, task: Callable[[int, Iterator[pa.RecordBatch]], Result]
) -> list[Result]:
    """For what only Spark can read: `task(partition number, its batches)`, with the results in order."""

    def pickled(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        context = TaskContext.get()
        assert context is not None
        result = _guarded(partial(task, context.partitionId()), batches)
        yield pa.record_batch({"result": [pickle.dumps(result)]})

    return _checked(
        [pickle.loads(row.result) for row in frame.mapInArrow(pickled, "result binary").collect()]
    )


def fold[Result](
    spark: SparkSession,
    task: Callable[[int], Result],
    combine: Callable[[Result, Result], Result],
    count: int,
) -> Result:
    """`task(0..count-1)`, combined first on each core. The grouping must not matter to `combine`."""
    hands = min(count, spark.sparkContext.defaultParallelism)
    return spark.sparkContext.parallelize(range(count), hands).map(task).reduce(combine)


@contextmanager
def broadcast(spark: SparkSession, value: Any) -> Iterator[Broadcast]:
    """Sends a value once to each worker, and frees it whether or not the tasks succeed."""
    sent = spark.sparkContext.broadcast(value)
    try:
        yield sent
    finally:
        sent.destroy()


def exchange[Parcel, Result](
    spark: SparkSession,
    send: Callable[[int], Iterable[tuple[int, Parcel]]],
    receive: Callable[[list[Parcel]], Result],
    count: int,
    senders: int | None = None,
) -> list[Result]:
    """A shuffle of whole blocks: tasks send parcels to `count` numbered tasks of a second round.

    There are as many senders, unless that is given. Parcels arrive in order of sender. Only tasks that
    received something have a result.
    """
    senders = senders or count

    def addressed(sender: int) -> Iterator[tuple[int, tuple[int, Parcel]]]:
        _settle_worker(len(sys.modules))
        return ((int(receiver), (sender, parcel)) for receiver, parcel in send(sender))

    def unpacked(arrivals: Iterable[tuple[int, tuple[int, Parcel]]]) -> Iterator[Result | InputError]:
        if parcels := [parcel for _, (_, parcel) in sorted(arrivals, key=lambda arrival: arrival[1][0])]:
            yield _guarded(receive, parcels)

    sent = spark.sparkContext.parallelize(range(senders), senders).flatMap(addressed)
    arrived = sent if senders == count == 1 else sent.partitionBy(count, int)
    return _checked(arrived.mapPartitions(unpacked).collect())


def exchange_rows[Result](
    spark: SparkSession,
    send: Callable[[int], tuple[pa.Table, Array]],
    receive: Callable[[int, pa.Table], Result],
    count: int,
    senders: int | None = None,
) -> list[Result]:
    """An exchange in which `send(number)` gives rows and the receiver of each.

    `receive(number, rows)` runs for every receiver, also with no rows. Rows come by sender, in the order sent.
    """

    def parcels(sender: int) -> Iterator[tuple[int, tuple[int, bytes]]]:
        rows, receivers = send(sender)
        receivers = receivers.astype(np.min_scalar_type(count - 1))  # narrow integers get a radix sort
        rows, start = rows.take(np.argsort(receivers, kind="stable")), 0
        for to, size in enumerate(np.bincount(receivers, minlength=count).tolist()):
            if size or sender == 0:
                yield to, (to, _packed(rows.slice(start, size)))
            start += size

    def opened(arrived: list[tuple[int, bytes]]) -> Result:
        number = arrived[0][0]
        rows = pa.concat_tables(pa.ipc.open_stream(data).read_all() for _, data in arrived).combine_chunks()
        arrived.clear()
        return receive(number, rows)

    return exchange(spark, parcels, opened, count, senders)


def _packed(rows: pa.Table) -> bytes:
    """Pickling a slice would send the whole table."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as stream:
        stream.write_table(rows)
    return sink.getvalue().to_pybytes()


@cache
def _settle_worker(modules: int) -> None:
    """Spark collects garbage after every task. Once per set of imports, hide their objects from that."""
    gc.collect()
    gc.freeze()


def _guarded[Item, Result](task: Callable[[Item], Result], item: Item) -> Result | InputError:
    """The user's fault travels as a result: raised in a task, Spark would retry it and print its traceback."""
    _settle_worker(len(sys.modules))
    try:
        return task(item)
    except InputError as error:
        return error


def _checked(results: list[Any]) -> list[Any]:
    for result in results:
        if isinstance(result, InputError):
            raise result
    return results
