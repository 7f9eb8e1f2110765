"""Timing and reporting that every benchmark shares."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

DATA = Path(os.environ.get("LITATLAS_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
INDEXED = DATA / "medline" / "indexed.parquet"


def timed[Result](work: Callable[[], Result], repeats: int = 1, threads: int = 1) -> tuple[float, Result]:
    """The least seconds of `repeats` runs with BLAS and OpenMP held to `threads`, and the last result."""
    seconds = []
    with threadpool_limits(threads):
        for _ in range(repeats):
            start = time.perf_counter()
            result = work()
            seconds.append(time.perf_counter() - start)
    return min(seconds), result


def outcome(met: bool) -> str:
    return "met" if met else "MISSED"


def verdict(ratio: float, target: float | None) -> str:
    if target is None:
        return f"{ratio:.1f}×"
    return f"{ratio:.1f}× (target {target:g}×: {outcome(ratio >= target)})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n|" + " --- |" * len(header))
    for row in rows:
        cells = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
