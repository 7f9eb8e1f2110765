"""What a night costs, with default settings: `python -m benchmarks.nightly cost|ids|month [--standalone]`.

cost: whole commands on 500,000 scaled documents; a night changes 0.1% of them.
ids: a run on 95% of the indexed corpus, the rest added as a night, and then a refit.
month: thirty nights of 0.1% on 20,000 real documents, in one Spark session, so without its start-up.
A night's changes are 80% new records, 15% revised and 5% deleted.
With --standalone, tasks run on a Spark master's two one-core workers, whose memory is not in the peak.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.harness import outcome, print_table
from benchmarks.processes import litatlas
from benchmarks.runs import WORKER_MEMORY, last_run, options_for, run_here
from benchmarks.scaled_pubmed import FILE_RECORDS, scaled_records, write_file
from litatlas.api import Atlas
from litatlas.workspace.schemas.results import LEVELS
from tests.standalone import running_cluster


def write_baseline(folder: Path, records: Iterator[str], count: int) -> Iterator[str]:
    """Returns the records of the first file, for nights to revise and delete."""
    first = []
    for start in range(0, count, FILE_RECORDS):
        write_file(folder, elements := list(islice(records, min(FILE_RECORDS, count - start))))
        first = first or elements
    return iter(first)


def write_night(folder: Path, new: Iterator[str], old: Iterator[str], changes: int) -> None:
    revised = [
        record.replace("<ArticleTitle>", "<ArticleTitle>Revised: ")
        for record in islice(old, changes * 15 // 100)
    ]
    deleted = "".join(re.search("<PMID.*?</PMID>", record)[0] for record in islice(old, changes // 20))
    write_file(
        folder, [*islice(new, changes * 80 // 100), *revised, f"<DeleteCitation>{deleted}</DeleteCitation>"]
    )


def cost(folder: Path, spark: list[str], documents: int = 500_000) -> None:
    records = scaled_records(documents + documents // 1000)
    old = write_baseline(folder / "in", records, documents)
    write_baseline(folder / "small-in", scaled_records(1000), 1000)
    small = litatlas("run", folder / "small-in", "-w", folder / "small", *spark)
    full = litatlas("run", folder / "in", "-w", folder / "w", *spark)
    write_night(folder / "in", records, old, documents // 1000)
    night = litatlas("run", "-w", folder / "w")
    assert last_run(folder / "w")["status"]["fit"]["kind"] == "update"
    rows = [
        (name, step.seconds, night.steps[name].seconds if name in night.steps else "")
        for name, step in full.steps.items()
    ]
    print_table(
        ["Step", "Full run, s", "Night, s"],
        [*rows, ("Whole command", full.seconds, night.seconds), ("Peak GB", full.gigabytes, night.gigabytes)],
    )
    allowed = small.seconds + full.seconds / 5
    met = outcome(night.seconds <= allowed)
    print(f"1,000 documents: {small.seconds:.0f} s. Target for the night: {allowed:.0f} s, {met}.")


def ids(folder: Path, spark: list[str], documents: int = 60_194) -> None:
    records, inputs, workspace = scaled_records(documents), folder / "in", folder / "w"
    write_baseline(inputs, records, round(documents / 1.05))
    until = ["-w", workspace, "--until", "cluster", *spark]
    litatlas("run", inputs, *until)
    write_file(inputs, list(records))
    litatlas("run", *until)
    litatlas("run", *until, "--refit")
    first, *later = (
        Atlas(workspace).table("clusters", run=run).to_pandas().set_index("id") for run in (1, 2, 3)
    )
    rows = (
        (
            name,
            *(
                f"{(first[level].fillna(-1) == run[level][first.index].fillna(-1)).mean():.1%}"
                for level in LEVELS
            ),
        )
        for name, run in zip(("a night", "a refit"), later, strict=True)
    )
    print_table(["Old documents that keep their id after", *LEVELS], rows)


def month(folder: Path, spark: list[str], documents: int = 20_000) -> None:
    records, inputs, workspace = scaled_records(2 * documents), folder / "in", folder / "w"
    old, nights = write_baseline(inputs, records, documents), []
    for _ in range(31):
        run_here(inputs, "-w", workspace, *spark)
        sizes = [path.stat().st_size for path in workspace.rglob("*") if path.is_file()]
        nights.append((last_run(workspace)["seconds"], sum(sizes) / 1e6, len(sizes)))
        write_night(inputs, records, old, documents // 1000)
    rows = (
        (f"{first}–{first + 4}", *np.mean(nights[first : first + 5], axis=0).tolist())
        for first in range(1, 31, 5)
    )
    print_table(["Nights", "Seconds each", "Workspace, MB", "Files"], rows)


def main() -> None:
    parts = {"cost": cost, "ids": ids, "month": month}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--standalone", action="store_true")
    asked, spark = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        if asked.standalone:
            cluster = running.enter_context(running_cluster(Path(scratch))).with_two_workers(WORKER_MEMORY)
            spark = options_for(cluster)
        parts[asked.part](Path(scratch), spark)


if __name__ == "__main__":
    main()
