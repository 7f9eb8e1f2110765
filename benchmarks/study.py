"""All ten methods on the indexed corpus, at a cluster size of 50, and their scores.

    python -m benchmarks.study [FOLDER]

With FOLDER, the workspace is kept there as `study`. † marks a measure whose evidence also fed the method.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import INDEXED, print_table
from benchmarks.processes import litatlas
from litatlas.report.scores import METRIC_TITLES, scores_of, seconds_of
from litatlas.workspace.store import Workspace


def shown(score: dict[str, Any]) -> str:
    interval = f" ({score['low']:.3f}–{score['high']:.3f})" if score["metric"] == "herfindahl" else ""
    return f"{score['value']:.4g}{interval}" + " †" * (not score["independent"])


def study(workspace: Path) -> None:
    cost = litatlas("run", INDEXED, "-w", workspace, "--methods", "all", "--set", "cluster.size=50")
    view = Workspace(str(workspace)).published()
    rows = (
        (method, *(shown(scores[metric]) for metric in METRIC_TITLES), f"{seconds_of(view, method):.1f}")
        for method, scores in scores_of(view).items()
    )
    print_table(["method", *METRIC_TITLES.values(), "seconds"], rows)
    print(f"The whole command: {cost.seconds:.0f} s and {cost.gigabytes:.1f} GB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    with tempfile.TemporaryDirectory() as scratch:
        study((parser.parse_args().folder or Path(scratch)) / "study")


if __name__ == "__main__":
    main()
