"""Shows a run's steps as they go: a live bar on a terminal, plain lines elsewhere."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import progress
from rich.console import Console

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_POLL_SECONDS = 0.5
_LOG_SECONDS = 30


@contextmanager
def counting() -> Iterator[Callable[[str, int, int], None]]:
    """For work that counts itself: call the result with a name, how much is done, and the total."""
    console, logged = Console(stderr=True, markup=False, highlight=False), time.monotonic()
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
    )
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(name: str, done: int, total: int) -> None:
            nonlocal logged
            bar.update(task, description=name, completed=done, total=total)
            if not console.is_terminal and time.monotonic() > logged + _LOG_SECONDS:
                logged = time.monotonic()
                console.print(f"{name}: {done:,} of {total:,}")

        yield show


class Progress:
    def __init__(self) -> None:
        self.console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self.seconds: dict[str, float] = {}  # of each step that has run
        self._spark: SparkSession | None = None

    def follow(self, spark: SparkSession) -> None:
        self._spark = spark

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        start, ended = time.monotonic(), threading.Event()
        show = self._draw if self.console.is_terminal else self._log
        watcher = threading.Thread(target=show, args=(name, ended), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
        self.seconds[name] = round(time.monotonic() - start, 2)
        self.console.print(f"{name:<30}{self.seconds[name]:7.1f} s")

    def _draw(self, name: str, ended: threading.Event) -> None:
        columns = (progress.TextColumn(f"{name:<30}"), progress.BarColumn(), progress.TimeElapsedColumn())
        with progress.Progress(*columns, console=self.console, transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(name, total=None)
            while not ended.wait(_POLL_SECONDS):
                done, total = self._tasks()
                if total > 1:
                    bar.update(task, completed=done, total=total)

    def _log(self, name: str, ended: threading.Event) -> None:
        while not ended.wait(_LOG_SECONDS):
            done, total = self._tasks()
            self.console.print(f"{name:<30}running" + f", {done} of {total} tasks done" * (total > 1))

    def _tasks(self) -> tuple[int, int]:
        """Finished and all tasks of Spark's active stages."""
        if self._spark is None:
            return 0, 0
        tracker = self._spark.sparkContext.statusTracker()
        stages = [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]
        return sum(stage.numCompletedTasks for stage in stages), sum(stage.numTasks for stage in stages)
