"""Builds the report of a generated atlas, then times opening, searching and zooming it in headless Chromium.

The atlas has 30,000 clusters in 625 areas and 14 fields, and two million papers whose titles are 13 made-up
words. The tables that the report reads are written directly; the layout and the page are the real steps, on
Spark, with its start left out. The browser draws without a GPU in a window of 1400 × 900. Each of its figures
runs from the action until the view is complete and drawn, and the counts that it shows are checked.

With `--papers`, the clusters are in proportion.
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import WriterProperties, write_deltalake

from benchmarks.harness import print_table, timed
from litatlas.arrays import Array, from_dense, list_column
from litatlas.execution import Execution
from litatlas.keys import slots_of
from litatlas.methods.registry import METHODS
from litatlas.progress import Progress
from litatlas.settings.tree import Settings
from litatlas.spark.session import start_spark
from litatlas.stages import report
from litatlas.stages.step import Plan
from litatlas.workspace.manifest import FIT, Checkpoint
from litatlas.workspace.schemas.atlas import NAMES, PHRASES
from litatlas.workspace.schemas.corpus import DOCUMENTS, EVENTS
from litatlas.workspace.schemas.results import (
    CLUSTER_CHANGES,
    CLUSTERS,
    COMPARISONS,
    CURVES,
    LEVELS,
    METRICS,
    NEIGHBORS,
)
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.store import View, Workspace
from tests.report.html.browser import Visit, chromium

METHOD, PAPERS, PAPERS_PER_CLUSTER, CLUSTERS_PER_AREA, FIELDS = "pmra", 2_000_000, 200 / 3, 48, 14
WORDS = pa.array(
    ["".join(letters) for letters in np.random.default_rng(0).choice([*"aeioulmnrst"], (50_000, 8))]
)
SOUGHT = WORDS[7].as_py()
AS_SPARK_WRITES = WriterProperties(max_row_group_size=4096, compression="SNAPPY")

# Turns the wheel at each frame, in and then out, and returns the milliseconds between frames.
ZOOM = """async () => {
  const [canvas, frames] = [document.querySelector("canvas"), []];
  for (let frame = 0; frame < 80; frame++) {
    const turn = { deltaY: frame < 40 ? -40 : 40, clientX: 420, clientY: 420, cancelable: true };
    canvas.dispatchEvent(new WheelEvent("wheel", turn));
    await new Promise(requestAnimationFrame);
    frames.push(performance.now());
  }
  return frames.slice(1).map((time, at) => time - frames[at]);
}"""


def phrases(random: np.random.Generator, count: int, words: int) -> pa.Array:
    chosen = WORDS.take(random.integers(len(WORDS), size=count * words))
    return pc.binary_join(list_column(np.arange(count + 1) * words, chosen), " ")


def generated_tables(papers: int) -> Iterator[tuple[Table, dict[str, Any]]]:
    random, clusters = np.random.default_rng(0), round(papers / PAPERS_PER_CLUSTER)
    keys = np.arange(1, papers + 1)
    keys = keys[np.argsort(slots_of(keys), kind="stable")]
    ids, place = pa.array(keys).cast(pa.string()), {"slot": slots_of(keys), "key": keys}
    weights = random.lognormal(0, 0.5, clusters)
    cluster = random.choice(clusters, papers, p=weights / weights.sum())
    levels: list[Array] = [cluster, cluster // CLUSTERS_PER_AREA, cluster // CLUSTERS_PER_AREA % FIELDS]
    yield CLUSTERS.of(METHOD), place | dict(zip(LEVELS, levels, strict=True))

    journals = phrases(random, 3000, 3).take(random.integers(3000, size=papers))
    authors = list_column(np.arange(papers + 1), phrases(random, papers, 2))
    years = 1995 + (30 * random.random(papers) ** (0.5 + cluster % 7 / 6)).astype(np.int32)
    text = {"title": phrases(random, papers, 13), "journal": journals, "authors": authors}
    yield DOCUMENTS, place | text | {"id": ids, "pmid": ids, "year": years}

    # A paper's related articles lie in clusters whose numbers are near its own.
    by_cluster = np.argsort(cluster, kind="stable").astype(np.int32)
    near = np.argsort(by_cluster)[:, None] + random.integers(-2000, 2000, (papers, 10), np.int32)
    yield NEIGHBORS.of(METHOD), place | {"neighbors": from_dense(keys[by_cluster][near % papers])}

    numbers, firsts = zip(*(np.unique(level, return_index=True) for level in levels), strict=True)
    count = sum(map(len, numbers))
    names = {
        "level": np.repeat(LEVELS, [len(own) for own in numbers]),
        "cluster": np.concatenate(numbers),
        "label": pc.binary_join_element_wise(*(phrases(random, count, 2) for _ in range(3)), "; "),
        "terms": list_column(np.arange(count + 1) * 10, phrases(random, count * 10, 2)),
        "central": list_column(np.arange(count + 1), ids.take(np.concatenate(firsts))),
    }
    yield NAMES.of(METHOD), names
    for table in (EVENTS, PHRASES, METRICS, COMPARISONS, CURVES.of(METHOD), CLUSTER_CHANGES.of(METHOD)):
        yield table, {}


def build(workspace: Workspace, papers: int) -> dict[str, float]:
    """The seconds of each step."""
    settings = Settings()
    spark = start_spark(settings.spark, log=Path(workspace.root.uri, "spark.log"))
    execution = Execution(workspace, settings, Progress(), lambda: spark)
    summaries = {
        EVENTS: {"file": {"path": "generated", "counts": {"records": papers}}},
        DOCUMENTS: {"documents": papers, "rejected": 0},
    }
    for table, columns in generated_tables(papers):
        length = max(map(len, columns.values()), default=0)
        blank = {column.name: pa.nulls(length, column.type) for column in table.schema}
        rows, uri = table.stored(pa.table(blank | columns)), workspace.folder_of(table.name).uri
        write_deltalake(uri, rows, writer_properties=AS_SPARK_WRITES, target_file_size=1 << 40)
        execution.record(Checkpoint(table.name, "", "", {table.name: 0}, 0, 1, summaries.get(table, {}), []))
    execution.record(Checkpoint(FIT, "", "", {}, 0, 1, {}, []))
    for step in report.steps(Plan(settings, [METHODS[METHOD]], False)):
        if not (step.writes and execution.view.has(step.writes[0])):
            execution.advance(step)
    spark.stop()
    return execution.progress.seconds


def browse(index: Path, papers: int, matches: int) -> Iterator[tuple[str, float]]:
    with chromium() as browser:
        browser.new_page().close()
        seconds, tab = timed(partial(Visit, browser, index))
        assert f"{papers:,}" in tab.settle()
        yield "Open the page", seconds
        frames = tab.page.evaluate(ZOOM)
        yield "Zoom: the median frame", statistics.median(frames) / 1000
        yield "Zoom: the slowest frame", max(frames) / 1000
        seconds, shown = timed(partial(tab.go, "map/cluster/77"))
        assert "PMID" in shown
        yield "Open a cluster and its papers", seconds

        def first_results() -> None:
            tab.page.evaluate("(word) => { location.hash = `#/search/${word}`; }", SOUGHT)
            tab.page.wait_for_function("() => document.querySelector('[role=status]')?.textContent")

        first = timed(first_results)[0]
        yield "Search: every label and term, and the first papers", first
        rest, shown = timed(tab.settle)
        assert f"{matches:,} papers found" in shown
        yield "Search: every title and id", first + rest
        assert tab.faults == []


def main(papers: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        seconds = build(workspace, papers)
        titles = View(workspace, workspace.manifest.checkpoints).table(DOCUMENTS).read(["title"])
        matches = pc.sum(pc.match_substring(titles["title"], SOUGHT)).as_py()
        index = Path(folder, "report", "index.html")
        rows = [
            ("Lay out the map, at a fit", seconds[f"report/layout/{METHOD}"]),
            ("Write the report", seconds["report"]),
        ]
        print_table([f"{papers:,} papers", "seconds"], [*rows, *browse(index, papers, matches)])
        total = sum(path.stat().st_size for path in index.parent.rglob("*.*"))
        print(f"The page is {index.stat().st_size / 1e6:.1f} MB, and the whole report {total / 1e6:.0f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=PAPERS)
    main(parser.parse_args().papers)
