"""The paper's 2,153,769 records, from gzipped XML to the report, with default settings.

    python -m benchmarks.scale FOLDER [--records N ...]

It writes a scaled corpus of each size into FOLDER, or finds it there, and runs litatlas on it as a new process.
With several sizes it also shows how each step's time and memory grow.
"""

import argparse
import shutil
from pathlib import Path

from benchmarks.harness import outcome, print_table
from benchmarks.processes import Cost, litatlas, require_documents
from benchmarks.scaled_pubmed import PAPER_RECORDS, write_corpus

MOST_MINUTES, GOAL_MINUTES, MOST_GIGABYTES = 30, 15, 16


def default_run(folder: Path, records: int) -> Cost:
    workspace = folder / f"default-{records}"
    shutil.rmtree(workspace, ignore_errors=True)
    cost = litatlas("run", write_corpus(folder, records), "-w", workspace)
    require_documents(workspace, records)
    return cost


def print_steps(cost: Cost) -> None:
    print_table(
        ["Step", "Seconds", "All processes, GB", "Driver, GB", "Largest task, GB"],
        (
            (
                name,
                f"{step.seconds:.0f}",
                *(f"{peak:.1f}" for peak in (step.gigabytes, step.driver, step.task)),
            )
            for name, step in {**cost.steps, "The whole command": cost}.items()
        ),
    )


def print_growth(small: Cost, large: Cost, factor: float) -> None:
    print(f"With {factor:.1f} times the records:\n")
    print_table(
        ["Step", "Time", "Memory of the largest task"],
        (
            (name, f"{step.seconds / was.seconds:.1f}×", f"{step.task / was.task:.1f}×")
            for name, step in large.steps.items()
            if (was := small.steps[name]).seconds and was.task
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, nargs="+", default=[200_000, PAPER_RECORDS])
    asked, costs = parser.parse_args(), {}
    for records in sorted(asked.records):
        costs[records] = default_run(asked.folder, records)
        print(f"{records:,} scaled records:\n")
        print_steps(costs[records])
    if (least := min(costs)) < (most := max(costs)):
        print_growth(costs[least], costs[most], most / least)
    if cost := costs.get(PAPER_RECORDS):
        met = cost.seconds <= 60 * MOST_MINUTES and cost.gigabytes <= MOST_GIGABYTES
        print(
            f"{cost.seconds / 60:.1f} minutes and {cost.gigabytes:.1f} GB. Target {MOST_MINUTES} minutes and "
            f"{MOST_GIGABYTES} GB: {outcome(met)}. The goal is {GOAL_MINUTES} minutes."
        )


if __name__ == "__main__":
    main()
