"""Every command and job, as a user times them: each is a new process, with default settings, on all cores.

    python -m benchmarks.commands [samples] [300] [60194] [--workspace DIR [--trends]]

samples: the demo, a RIS export and one of NLM's baseline files.
A number: that many records as PubMed XML, real up to 60,194. With no arguments, the three parts above.
--workspace: a finished workspace, such as `benchmarks.scale` leaves. Commands work on a hard-linked copy beside it,
so it stays as it was. Its stages are not run again: the jobs find nothing to do, and beside each stands what its
stage took in the run that made the workspace. `trends` has all its work to do, so it runs only with --trends.

Jobs go through `spark-submit` in local mode, in order, on one workspace; the three model jobs come last and each asks
for its own method. `fetch` is left out: its time is that of NCBI's servers and the network. Run anything once
beforehand, so that the jars and kernels are cached. A command that fails is shown as such, and the rest go on.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from benchmarks.harness import DATA, INDEXED, outcome, print_table
from benchmarks.processes import measured
from benchmarks.runs import last_run, linked_copy
from benchmarks.scaled_pubmed import write_corpus
from litatlas.api import Atlas
from litatlas.stage_names import STAGES
from tests.standalone import JOBS, ON_LOOPBACK, SPARK_SUBMIT

SMALL, SMALL_SECONDS = 300, 60
MODEL_METHODS = {"lsa": "lsa_ta", "topics": "topics_ta", "som": "som_mesh"}
MAP_STAGES = [stage for stage in STAGES if stage not in (*MODEL_METHODS, "trends")]
EXPORTS = {"papers": "csv", "neighbors": "parquet", "labels": "xlsx"}
TEXT, TEXTS = "timing of dialysis in acute kidney injury", 100


class Case(NamedTuple):
    name: str
    words: list[object]
    target: int | None = None  # seconds


def command(name: str, *words: object, target: int | None = None) -> Case:
    return Case(name, [sys.executable, "-m", "litatlas", *words], target)


def job(name: str, *words: object, remark: str = "") -> Case:
    submit = [SPARK_SUBMIT, "--master", "local[*]", "--driver-memory", "3g"]
    submit += ["--conf", "spark.ui.enabled=false", "--conf", "spark.log.level=WARN"]
    return Case(f"`jobs/{name}.py`{remark}", [*submit, JOBS / f"{name}.py", *words])


def samples(folder: Path) -> Iterator[Case]:
    ris, baseline = DATA / "exports/citesource/wos_278.ris", DATA / "nlm/pubmed20n0014.xml.gz"
    yield command("`demo`", "demo", "-w", folder / "demo", target=SMALL_SECONDS)
    yield command(
        "`run`, 278 records of a RIS export", "run", ris, "-w", folder / "ris", target=SMALL_SECONDS
    )
    yield command("`run`, a baseline file of 30,000", "run", baseline, "-w", folder / "nlm")


def looking(workspace: Path, folder: Path) -> Iterator[Case]:
    """The commands that change nothing in a finished workspace."""
    at, texts = ["-w", workspace], folder / "texts.parquet"
    paper = next(Atlas(workspace).pieces("documents"))["id"][0].as_py()
    pq.write_table(pq.read_table(INDEXED, columns=["title", "abstract"])[-TEXTS:], texts)
    yield command("`status`", "status", *at, target=2)
    yield command("`similar ID`", "similar", paper, *at, target=2)
    yield command("`similar --text`", "similar", "--text", TEXT, *at)
    yield command(
        f"`similar --file`, {TEXTS} abstracts", "similar", "--file", texts, "--to", folder / "to.csv", *at
    )
    for table, kind in EXPORTS.items():
        yield command(f"`export {table}` to .{kind}", "export", table, "--to", folder / f"to.{kind}", *at)
    yield command("`run`, nothing to do", "run", *at, target=20)


def from_the_start(records: int, folder: Path) -> Iterator[Case]:
    corpus, mapped, staged = write_corpus(folder, records), folder / "mapped", folder / "staged"
    yield command("`run`", "run", corpus, "-w", mapped, target=SMALL_SECONDS if records <= SMALL else None)
    yield from looking(mapped, folder)
    yield command("`trends`", "trends", corpus, "-w", folder / "trends")
    yield job("pipeline", corpus, "-w", folder / "pipeline")
    for stage in (*MAP_STAGES, "trends"):
        yield job(stage, corpus, "-w", staged)
    for stage, method in MODEL_METHODS.items():
        yield job(stage, "-w", staged, "--methods", method, remark=f", `{method}`")


def finished(workspace: Path, folder: Path, with_trends: bool) -> Iterator[Case]:
    copy, stages = linked_copy(workspace, folder / "copy"), Atlas(workspace).status()["stages"]
    yield from looking(copy, folder)
    if last_run(copy)["outcome"] != "up to date":
        print(f"{workspace} was out of date, so the last command had work to do.", file=sys.stderr)
    yield job("pipeline", "-w", copy, remark=", nothing to do")
    for stage in (*MAP_STAGES, *MODEL_METHODS):
        took = f" (its stage took {seconds:.0f} s)" if (seconds := stages[stage]["seconds"]) else ""
        yield job(stage, "-w", copy, remark=f", nothing to do{took}")
    if with_trends:
        yield command("`trends`, on the documents already read", "trends", "-w", copy)
        yield job("trends", "-w", copy, remark=", nothing to do")


def row(case: Case) -> list[object]:
    try:
        cost = measured(case.words)
    except SystemExit as failure:
        print(failure, file=sys.stderr)
        return [case.name, "FAILED", "", ""]
    target = f"{case.target}: {outcome(cost.seconds <= case.target)}" if case.target else ""
    return [case.name, f"{cost.seconds:.1f}", f"{cost.gigabytes:.1f}", target]


def show(title: str, cases: Iterable[Case]) -> None:
    print_table([title, "Seconds", "GB", "Target, s"], map(row, cases))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--workspace", type=Path)
    parser.add_argument("--trends", action="store_true")
    asked = parser.parse_args()
    os.environ.update(ON_LOOPBACK)
    for part in asked.parts or ([] if asked.workspace else ["samples", SMALL, 60_194]):
        with tempfile.TemporaryDirectory() as scratch:
            if part == "samples":
                show("Samples", samples(Path(scratch)))
            else:
                show(f"{int(part):,} records", from_the_start(int(part), Path(scratch)))
    if asked.workspace:
        documents = Atlas(asked.workspace).status()["documents"]
        with tempfile.TemporaryDirectory(dir=asked.workspace.resolve().parent) as scratch:
            show(f"{documents:,} documents", finished(asked.workspace, Path(scratch), asked.trends))


if __name__ == "__main__":
    main()
