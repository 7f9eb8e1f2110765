"""The paper's nine methods on 2,153,769 scaled records, with the paper's dimensions.

    python -m benchmarks.study_at_scale FOLDER [--records N] [--methods LIST] [--set KEY=VALUE]...

One command ingests and tokenizes, and then each method is a command of its own, through `evaluate`. Settings are
those of conf/paper.toml, with two exceptions: its filters would drop most of the records, and its 5,000 random
clusters of every size in use give way to the default, a curve sampled at fewer sizes. A command's first step
includes the start of Spark. `topics_ta` is a projection, by the rules in `benchmarks.topics_at_scale`.

Finished rows are kept in FOLDER/study-N.json and are not measured again, so the methods can be run on different
days. To start afresh, remove that file and the workspace beside it.
"""

import argparse
import json
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean

from benchmarks import topics_at_scale
from benchmarks.blas import restart_without_overrides
from benchmarks.harness import outcome, print_table
from benchmarks.processes import Cost, litatlas, require_documents
from benchmarks.scaled_pubmed import PAPER_RECORDS, write_corpus
from litatlas.methods.registry import PAPER
from litatlas.workspace.store import Workspace

MOST_GIGABYTES, GOAL_HOURS = 20, 12
SHARED, PROJECTED = "ingest and tokenize", "topics_ta"
# The projection comes last, since it borrows the others' time for clustering.
METHODS = sorted((method.name for method in PAPER), key=PROJECTED.__eq__)
_PAPER_SETTINGS = Path(__file__).parents[1] / "conf" / "paper.toml"
_PARTS = {"similarity": "Search", "cluster": "Clustering", "evaluate": "Scoring"}  # other stages are the fit
_COLUMNS = ("Fit", *_PARTS.values())


@dataclass
class Row:
    steps: dict[str, float]  # seconds
    seconds: float
    gigabytes: float
    note: str = ""

    def part(self, column: str) -> float:
        return sum(
            seconds
            for step, seconds in self.steps.items()
            if _PARTS.get(step.partition("/")[0], "Fit") == column
        )


class Study:
    def __init__(self, folder: Path, records: int, assignments: Sequence[str]) -> None:
        self.records, self.workspace = records, folder / f"study-{records}"
        self.file = self.workspace.with_suffix(".json")
        saved = json.loads(self.file.read_text()) if self.file.exists() else {}
        self.rows = {name: Row(**row) for name, row in saved.items()}
        settings = [word for each in (*paper_settings(), *assignments) for word in ("--set", each)]
        self.words = ["run", write_corpus(folder, records), "--workspace", self.workspace, *settings]

    def row(self, name: str) -> Row:
        if name not in self.rows:
            # A step that resumed would seem quicker than it is.
            shutil.rmtree(self.workspace / "scratch", ignore_errors=True)
            self.rows[name] = self._measured(name)
            self.file.write_text(json.dumps({name: asdict(row) for name, row in self.rows.items()}, indent=2))
        return self.rows[name]

    def _measured(self, name: str) -> Row:
        if name == SHARED:
            cost = litatlas(*self.words, "--methods", "tfidf_ta", "--until", "tokenize")
            require_documents(self.workspace, self.records)
            return self._of_command(cost)
        if name == PROJECTED:
            return self._projected()
        return self._of_command(litatlas(*self.words, "--methods", name, "--until", "evaluate"))

    def _of_command(self, cost: Cost) -> Row:
        """Steps that an interrupted command had finished count with their recorded seconds."""
        counted = {name for row in self.rows.values() for name in row.steps} - cost.steps.keys()
        done = Workspace(str(self.workspace)).published().checkpoints
        steps = {name: step.seconds for name, step in done.items() if name not in counted}
        earlier = {name: seconds for name, seconds in steps.items() if seconds and name not in cost.steps}
        note = f"The peak leaves out {', '.join(earlier)}, done earlier" if earlier else ""
        return Row(steps, cost.seconds + sum(earlier.values()), cost.gigabytes, note)

    def _projected(self) -> Row:
        others = [row for row in self.rows.values() if row.part("Clustering")]
        if not others:
            raise SystemExit(f"Measure a method with neighbours first: {PROJECTED} borrows its clustering.")
        found = topics_at_scale.projection(self.words, self.workspace)
        steps = {"topics": found.fit, "similarity": found.search}
        steps |= {stage: mean(row.part(_PARTS[stage]) for row in others) for stage in ("cluster", "evaluate")}
        return Row(steps, sum(steps.values()), found.gigabytes, f"**A projection.** {found.basis}")


def paper_settings() -> Iterator[str]:
    sections = tomllib.loads(_PAPER_SETTINGS.read_text())
    del sections["ingest"], sections["evaluate"]["random_clusters"]
    for section, values in sections.items():
        yield from (f"{section}.{name}={json.dumps(value)}" for name, value in values.items())


def cells(name: str, row: Row) -> list[str]:
    seconds = (f"{value:,.0f}" if value else "" for value in (*map(row.part, _COLUMNS), row.seconds))
    met = outcome(row.gigabytes <= MOST_GIGABYTES)
    return [name, *seconds, f"{row.gigabytes:.1f}", met, row.note]


def total(rows: dict[str, Row]) -> str:
    hours = sum(row.seconds for row in rows.values()) / 3600
    projected = f", of which {rows[PROJECTED].seconds / 3600:.2f} are projected" if PROJECTED in rows else ""
    missing = ", ".join(name for name in METHODS if name not in rows)
    met = f"not known without {missing}" if missing else outcome(hours <= GOAL_HOURS)
    return f"{hours:.2f} hours in all{projected}. The goal of {GOAL_HOURS} hours: {met}."


def main() -> None:
    restart_without_overrides()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, default=PAPER_RECORDS)
    parser.add_argument("--methods", type=lambda text: text.split(","), default=METHODS, metavar="LIST")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    asked = parser.parse_args()
    if unknown := set(asked.methods) - set(METHODS):
        parser.error(f"not among the paper's methods: {', '.join(sorted(unknown))}")

    study = Study(asked.folder, asked.records, asked.set)
    names = [SHARED, *(name for name in METHODS if name in asked.methods or name in study.rows)]
    print(f"{asked.records:,} scaled records, in seconds:\n")
    print_table(
        ["Method", *_COLUMNS, "In all", "Peak, GB", f"Within {MOST_GIGABYTES} GB", "Note"],
        (cells(name, study.row(name)) for name in names),
    )
    print(total(study.rows))


if __name__ == "__main__":
    main()
