"""Writes report/index.html. Tasks write the lists of papers; the driver writes the rest, and the page last."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

import pyarrow as pa

from litatlas.report.atlas import main_method
from litatlas.report.html import provenance, results
from litatlas.report.html.groups import MappedGroups
from litatlas.report.html.papers import Listing, Parts, as_columns
from litatlas.report.html.site import FOLDER, INDEX, ONE_FILE_PAPERS, Site
from litatlas.report.pieces import pooled_themes
from litatlas.spark.tasks import exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.report import layout
from litatlas.stages.step import Plan, Step, Summary, digest
from litatlas.workspace.schemas.atlas import GRANT_ROWS, LABELS
from litatlas.workspace.schemas.corpus import DOCUMENTS, EVENTS
from litatlas.workspace.schemas.results import CLUSTER_CHANGES, CLUSTERS, COMPARISONS, CURVES, METRICS
from litatlas.workspace.schemas.som import SOM_NEURONS
from litatlas.workspace.schemas.trends import DOCUMENT_THEMES, TRENDS_TABLES


def steps(plan: Plan, earlier: Sequence[Step]) -> list[Step]:
    layouts = layout.steps(plan)
    reads = [EVENTS, DOCUMENTS, *(table for step in (*earlier, *layouts) for table in step.writes)]
    if plan.methods:
        names = [*(method.name for method in plan.methods), *plan.settings.evaluate.clusterings]
        reads += [METRICS, COMPARISONS, *(table.of(name) for name in names for table in (CLUSTERS, CURVES))]
    for method in plan.methods:
        reads.append(CLUSTER_CHANGES.of(method.name) if method.has_neighbors else SOM_NEURONS)
    if plan.trends:
        reads += TRENDS_TABLES
    uses = {"settings": provenance.shown_settings(plan.settings), "notes": plan.notes}
    page = Step("report", partial(_write, plan), reads, [], uses, revision=2, files=[f"{FOLDER}/{INDEX}"])
    return [*layouts, page]


def _write(plan: Plan, context: Context) -> Summary:
    view, corpus = context.inputs, provenance.corpus(context.inputs)
    edition = digest([context.run, *(done.identity for done in view.checkpoints.values())])
    site = Site(view.workspace.root / FOLDER, edition if corpus["documents"] > ONE_FILE_PAPERS else None)
    method = main_method(view) if plan.methods else None
    groups = MappedGroups.of(view, method) if method else None
    notes = [*(note for done in context.done.checkpoints.values() for note in done.notes), *plan.notes]
    paths = [str(view.workspace.root), *(file["path"] for file in view.summary(EVENTS).values())]
    report: dict[str, Any] = {
        "title": corpus["name"],
        "run": context.run,
        "built": datetime.now(UTC).date().isoformat(),
        "corpus": corpus,
        "notes": provenance.shown_notes(notes, paths, plan.settings),
        "settings": provenance.shown_settings(plan.settings),
        "changes": provenance.changes(view, method, groups),
    }

    parts: dict[str, Any] = {}
    lists, featured = {}, []
    if method and groups:
        recent_from = view.summary(LABELS.of(method))["recent_from"]
        report["map"] = {**groups.outline(), "method": method, "recent_from": recent_from}
        parts |= {"scores": results.scores(view), **dict(groups.details())}
        lists["cluster"] = view.table(CLUSTERS.of(method)), groups.clusters()
        featured += groups.central_to_coarser()
        if view.has(GRANT_ROWS):
            report["funder"] = results.funder(view, method, groups)
    if view.has(SOM_NEURONS):
        parts["som"] = results.som(view)
    if plan.trends:
        parts["trends"] = results.trends(view)
        lists["theme"] = view.table(DOCUMENT_THEMES), pooled_themes(view).select(["theme", "size"])
        featured += [theme["representative"] for theme in parts["trends"]["themes"]]
    report["sections"] = [name for name in ("scores", "som", "trends") if name in parts]

    inside = {name: text for part in parts.items() for name, text in site.put(*part).items()}
    documents, shards = view.table(DOCUMENTS), context.shards_for(corpus["documents"])
    report["listings"], ids = {}, pa.array(featured, pa.string())
    for column, (members, sizes) in lists.items():
        listing = Listing(site, documents, members, column, Parts.of(sizes, len(documents)), ids, shards)
        listed = exchange_rows(context.spark, listing.send, listing.write, shards)
        inside |= {name: text for task in listed for name, text in task.inside.items()}
        report["listings"][column] = listing.parts.for_page()
        report["featured"] = as_columns(pa.concat_tables(task.featured for task in listed))
    site.publish(report, inside)
    return {"one_file": site.edition is None}
