"""The `litatlas` command. Commands import what they need when called, so that looking stays instant."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from litatlas.errors import InputError

Inputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="INPUT...", help="Files, folders or globs: the whole corpus. By default, as last time."
    ),
]
WorkspaceOption = Annotated[
    str, typer.Option("--workspace", "-w", metavar="DIR", help="Where results are kept.")
]
Config = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A TOML file of settings.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting. `KEY=` forgets it.")
]
Methods = Annotated[
    str | None, typer.Option(metavar="LIST", help="Comma-separated methods, or `paper`, or `all`.")
]
Until = Annotated[str | None, typer.Option(metavar="STAGE", help="Stop after this stage, and publish.")]
Refit = Annotated[bool, typer.Option("--refit", help="Fit vocabularies, models and clusters anew.")]
AllowShrink = Annotated[bool, typer.Option("--allow-shrink", help="Go on though the corpus has halved.")]
Method = Annotated[str | None, typer.Option(metavar="NAME", help="Only this method.")]


def new_app(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


app = new_app("Map scientific literature: related articles, scored clusters and trends.")


@app.command()
def demo(workspace: WorkspaceOption = "litatlas-demo") -> None:
    """Generate a small corpus and map it."""
    from litatlas.demo.running import run_demo

    run_demo(workspace)


@app.command()
def run(
    workspace: WorkspaceOption,
    inputs: Inputs = None,
    config: Config = None,
    assignments: Assignments = None,
    methods: Methods = None,
    until: Until = None,
    refit: Refit = False,
    allow_shrink: AllowShrink = False,
) -> None:
    """Read a corpus, find related articles, cluster and score them. Does only what is out of date."""
    from litatlas.running import Command

    Command("run", workspace, inputs, config, assignments, methods, until, refit, allow_shrink).execute()


@app.command()
def trends(
    workspace: WorkspaceOption,
    inputs: Inputs = None,
    config: Config = None,
    assignments: Assignments = None,
    allow_shrink: AllowShrink = False,
) -> None:
    """Find a corpus's themes, and follow them from period to period."""
    from litatlas.running import Command

    Command("trends", workspace, inputs, config, assignments, allow_shrink=allow_shrink).execute()


@app.command()
def fetch(
    to: Annotated[Path, typer.Option(metavar="DIR", help="The folder to fill.")],
    query: Annotated[str | None, typer.Option("--query", metavar="QUERY", help="A PubMed search.")] = None,
    ids: Annotated[Path | None, typer.Option(metavar="FILE", help="A file of PMIDs.")] = None,
    baseline: Annotated[bool, typer.Option("--baseline", help="This year's snapshot of all PubMed.")] = False,
    updates: Annotated[bool, typer.Option("--updates", help="The daily files since the baseline.")] = False,
) -> None:
    """Download PubMed records from NCBI. Running it again resumes."""
    from litatlas.fetch.archives import fetch_baseline, fetch_updates
    from litatlas.fetch.client import FetchError
    from litatlas.fetch.records import fetch_ids, fetch_query
    from litatlas.progress import counting
    from litatlas.report.terminal import show_notes

    if [query is not None, ids is not None, baseline, updates].count(True) != 1:
        raise InputError("Give one of --query, --ids, --baseline and --updates.")
    try:
        with counting() as progress:
            if query is not None:
                fetched = fetch_query(query, to, progress)
            elif ids is not None:
                fetched = fetch_ids(ids, to, progress)
            else:
                fetched = (fetch_baseline if baseline else fetch_updates)(to, progress)
    except FetchError as error:
        sys.exit(f"Error: {error}")
    print(fetched.summary)
    show_notes(fetched.notes)


@app.command()
def status(
    workspace: WorkspaceOption, as_json: Annotated[bool, typer.Option("--json", help="For programs.")] = False
) -> None:
    """Show what was read, which stages have run, and what is published."""
    from litatlas.report.status import status_of
    from litatlas.report.terminal import show_status
    from litatlas.workspace.store import Workspace

    found = status_of(Workspace(workspace))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        show_status(found)


@app.command()
def export(
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="papers, labels, neighbors, metrics, themes, …")
    ],
    workspace: WorkspaceOption,
    to: Annotated[
        Path,
        typer.Option(metavar="FILE", help="Ends in .parquet, .csv, .jsonl or .xlsx; for papers, also .ris."),
    ],
    method: Method = None,
    run: Annotated[int | None, typer.Option(metavar="ID", help="An earlier run that is still kept.")] = None,
) -> None:
    """Write one table of the published results to a file."""
    from litatlas.report.tables import export_table
    from litatlas.workspace.store import Workspace

    rows = export_table(Workspace(workspace).published(run), table, method, to)
    print(f"Wrote {rows:,} rows to {to}")


@app.command()
def similar(
    workspace: WorkspaceOption,
    paper: Annotated[
        str | None, typer.Argument(metavar="ID", help="A PMID, a DOI or a document's id.")
    ] = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="A title, abstract or proposal.")
    ] = None,
    file: Annotated[Path | None, typer.Option(metavar="TABLE", help="A table of texts. Needs --to.")] = None,
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the matches here.")] = None,
    method: Method = None,
) -> None:
    """Show the related articles of an article or of new text, and the terms that explain each match."""
    from litatlas.report.files import write_table
    from litatlas.report.similar.showing import show_related
    from litatlas.report.terminal import show_notes
    from litatlas.workspace.store import Workspace

    if [paper, text, file].count(None) != 2 or (file and not to):
        raise InputError("Give an ID, or --text TEXT, or --file TABLE --to FILE.")
    if paper is not None:
        from litatlas.report.similar.paper import related_to_paper

        related = related_to_paper(Workspace(workspace), paper, method)
    else:
        from litatlas.report.similar.text import related_to_file, related_to_text  # loads the kernels

        if file and to:
            matches, notes = related_to_file(Workspace(workspace), str(file), method)
            print(f"Wrote {write_table(iter([matches]), to):,} rows to {to}")
            return show_notes(notes)
        related = related_to_text(Workspace(workspace), str(text), method)
    if to:
        write_table(iter([related.matches.drop_columns("query")]), to)
    return show_related(related)


def main(command: Callable[[], None] = app) -> None:
    if sys.platform == "win32":  # workspaces are locked with flock
        sys.exit("Error: On Windows, run litatlas in WSL2 or Docker.")
    try:
        command()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
