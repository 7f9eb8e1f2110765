"""A run's results and a workspace's status, for a person at a terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from litatlas.report.pieces import pooled_themes
from litatlas.report.scores import METRIC_TITLES, scores_of, seconds_of
from litatlas.workspace.schemas.trends import THEMES
from litatlas.workspace.store import View

_FATES = ("duplicates", "superseded", "deleted", "filtered", "rejected")
_FORMATS = {"coverage": ".1%", "clusters": ",.0f", "cluster_size": ".1f", "coherence": ".4f"}


def console() -> Console:
    """Users' text is never read as markup, and a pipe is never cut to 80 columns."""
    width = None if Console().is_terminal else 200
    return Console(markup=False, highlight=False, emoji=False, width=width)


def plain_table(*columns: str | Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def show_counts(status: dict[str, Any]) -> None:
    rules = ", ".join(f"{rule}: {count:,}" for rule, count in status["filtered_by"].items())
    fates = [
        f"{status[fate]:,} {fate}" + f" ({rules})" * (fate == "filtered") for fate in _FATES if status[fate]
    ]
    kept = f"{status['documents']:,} documents ({status['with_abstract']:,} with an abstract)"
    console().print(f"Read {status['records_read']:,} records: {', '.join([kept, *fates])}.", soft_wrap=True)


def show_fit(fit: dict[str, Any] | None) -> None:
    """Says nothing of a first run, which can only be a fit."""
    if fit and "since_run" in fit:
        changes = ", ".join(f"{fit[kind]:,} {kind}" for kind in ("added", "revised", "removed"))
        how = "Fitted anew" if fit["kind"] == "fit" else "Updated without a refit"
        console().print(f"Since run {fit['since_run']}: {changes}. {how}: {fit['reason']}.", soft_wrap=True)


def show_notes(notes: list[str]) -> None:
    for note in notes:
        console().print(f"Note: {note}", soft_wrap=True)


def show_scores(view: View) -> None:
    if not (scores := scores_of(view)):
        return
    metrics = [metric for metric in METRIC_TITLES if any(metric in rows for rows in scores.values())]
    titles = [*(METRIC_TITLES[metric] for metric in metrics), "seconds"]
    table = plain_table(
        Column("method", no_wrap=True), *(Column(title, justify="right", overflow="fold") for title in titles)
    )
    for method, rows in scores.items():
        table.add_row(
            method, *(_score(rows.get(metric)) for metric in metrics), f"{seconds_of(view, method):.1f}"
        )
    console().print(table)
    if not all(row["independent"] for rows in scores.values() for row in rows.values()):
        console().print("* Not independent: the same evidence fed the method.")
    console().print("`litatlas export metrics` has the 95% intervals.")


def _score(row: dict[str, Any] | None) -> str:
    if row is None:
        return "–"
    return "*" * (not row["independent"]) + format(row["value"], _FORMATS.get(row["metric"], ".3f"))


def show_themes(view: View) -> None:
    if not view.has(THEMES):
        return
    table = plain_table(Column("theme", justify="right"), Column("papers", justify="right"), "leading terms")
    for theme in pooled_themes(view).to_pylist():
        table.add_row(str(theme["theme"]), f"{theme['size']:,}", ", ".join(theme["terms"]))
    console().print(table)


def show_results(view: View, status: dict[str, Any]) -> None:
    show_counts(status)
    show_fit(status["fit"])
    show_themes(view)
    show_scores(view)
    show_notes(status["notes"])
    if status["report"]:
        console().print(f"Report: {status['report']}", soft_wrap=True)


def show_status(status: dict[str, Any]) -> None:
    published = (
        f"Run {status['run']}, published {status['published']}"
        if status["run"]
        else "Nothing is published yet"
    )
    console().print(f"{published}. Inputs: {', '.join(status['inputs'])}", soft_wrap=True)
    show_counts(status)
    show_fit(status["fit"])
    table = plain_table("stage", "state", Column("seconds", justify="right"), "steps")
    for name, stage in status["stages"].items():
        parts = ", ".join(step.partition("/")[2] for step in stage["steps"] if "/" in step)
        table.add_row(name, stage["state"], f"{stage['seconds']:.1f}" if stage["steps"] else "", parts)
    console().print(table)
    for key, value in status["settings"].items():
        console().print(f"Set: {key} = {value}", soft_wrap=True)
    if len(status["runs"]) > 1:
        console().print(
            "Kept runs: " + ", ".join(f"{run['run']} ({run['published']})" for run in status["runs"])
        )
    show_notes(status["notes"])
