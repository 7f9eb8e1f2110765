"""Whole commands, as a user times them: each is a new process, with the jars and kernels already cached.

`python -m benchmarks.commands` times the demo and the commands that only look. With `study`, it runs all ten
methods on the indexed corpus and prints their scores.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import DATA, INDEXED, print_table
from benchmarks.processes import litatlas
from litatlas.report.scores import METRIC_TITLES, scores_of, seconds_of
from litatlas.workspace.store import Workspace


def last_run(workspace: Path) -> dict[str, Any]:
    return json.loads((workspace / "runs" / "latest.json").read_text())


def commands(folder: Path) -> None:
    demo, indexed = folder / "demo", folder / "indexed"
    neurips = DATA / "trends" / "neurips-1987-2018.csv.gz"
    decades = 'trends.periods=["1980-1989","1990-1999","2000-2009","2010-2019"]'
    cases = [
        ("`demo`", 60, ["demo", "-w", demo]),
        (
            "`run`, 278 records of a RIS export",
            60,
            ["run", DATA / "exports/citesource/wos_278.ris", "-w", folder / "ris"],
        ),
        (
            "`run`, a baseline file of 30,000",
            None,
            ["run", DATA / "nlm/pubmed20n0014.xml.gz", "-w", folder / "nlm"],
        ),
        ("`run`, 60,194 records", None, ["run", INDEXED, "-w", indexed]),
        ("`run` again, with nothing to do", 20, ["run", "-w", indexed]),
        ("`status`", 2, ["status", "-w", indexed]),
        ("`similar ID`", 2, ["similar", "22207332", "-w", indexed]),
        (
            "`similar --text`",
            None,
            ["similar", "--text", "timing of dialysis in acute kidney injury", "-w", indexed],
        ),
        ("`export papers` to CSV", None, ["export", "papers", "-w", indexed, "--to", folder / "papers.csv"]),
        (
            "`trends`, NeurIPS, k by AIC in each decade",
            90,
            [
                "trends",
                neurips,
                "-w",
                folder / "neurips",
                "--set",
                decades,
                "--set",
                "trends.period_themes=aic",
            ],
        ),
    ]
    rows = ((name, f"{litatlas(*words).seconds:.1f}", target or "") for name, target, words in cases)
    print_table(["Command", "Seconds", "Target"], rows)


def study(folder: Path) -> None:
    workspace = folder / "study"
    timing = litatlas("run", INDEXED, "-w", workspace, "--methods", "all", "--set", "cluster.size=50")
    view = Workspace(str(workspace)).published()

    def shown(row: dict[str, Any]) -> str:
        interval = f" ({row['low']:.3f}–{row['high']:.3f})" if row["metric"] == "herfindahl" else ""
        return f"{row['value']:.4g}{interval}" + " †" * (not row["independent"])

    rows = (
        (method, *(shown(scores[metric]) for metric in METRIC_TITLES), f"{seconds_of(view, method):.1f}")
        for method, scores in scores_of(view).items()
    )
    print_table(["method", *METRIC_TITLES.values(), "seconds"], rows)
    print(f"The whole command: {timing.seconds:.0f} s and {timing.gigabytes:.1f} GB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (study if sys.argv[1:2] == ["study"] else commands)(Path(sys.argv[2] if sys.argv[2:] else scratch))
