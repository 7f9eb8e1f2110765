"""The map of clusters for VOSviewer: as its JSON, or as its map and network files."""

import html

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, list_offsets, list_values, row_numbers
from litatlas.report.atlas import Labels, main_method
from litatlas.report.pieces import Pieces, whole
from litatlas.workspace.schemas.atlas import LABELS
from litatlas.workspace.schemas.layout import LAYOUT
from litatlas.workspace.schemas.results import LEVELS
from litatlas.workspace.store import View

_MOST_COLOURS = 1000  # VOSviewer's cluster numbers run from 1 to this
LINK_COLUMNS = ["source_id", "target_id", "strength"]
# Java shows a label that opens with <html> as markup, and a quotation mark would end a cell of a map file.
_PLAIN = str.maketrans('<>"', "‹›”")


def vosviewer(view: View, asked: str | None) -> Pieces:
    """One row for each cluster, with the name of its colour and its links."""
    method = main_method(view, asked, LABELS)
    labels, is_finest = Labels.of(view, method), pc.field("level") == LEVELS[0]
    clusters = whole(view, LABELS.of(method)).filter(is_finest)
    layout = whole(view, LAYOUT.of(method)).filter(is_finest)
    layout = layout.take(pc.index_in(clusters["cluster"], layout["cluster"]))
    colours, colour_names = _colours(labels)
    columns = {
        "id": clusters["cluster"],
        "label": _plain(clusters["label"].to_pylist()),
        "description": pa.array(
            map(_description, clusters.select(["terms", "central_titles"]).to_pylist()), pa.string()
        ),
        "x": layout["x"],
        "y": layout["y"],
        "cluster": colours,
        "weight<Documents>": clusters["size"],
        **_scores(clusters),
        "cluster_label": _plain(colour_names),
        "ties": layout["ties"],
        "strengths": layout["strengths"],
    }
    yield pa.table(columns)


def vosviewer_map(view: View, method: str | None) -> Pieces:
    return (items.drop_columns(["cluster_label", "ties", "strengths"]) for items in vosviewer(view, method))


def vosviewer_network(view: View, method: str | None) -> Pieces:
    return map(links_of, vosviewer(view, method))


def _colours(labels: Labels) -> tuple[Array, list[str]]:
    """Each cluster's group at the coarsest level, numbered from 1 by falling size, and that group's label."""
    level, numbers = LEVELS[0], labels.at(LEVELS[0])["cluster"]
    for above in LEVELS[1:]:
        parents = labels.look_up(level, numbers, "parent")
        if parents.null_count:
            break
        level, numbers = above, parents
    groups = labels.at(level).sort_by([("size", "descending"), ("cluster", "ascending")])
    ranks = pc.index_in(numbers, groups["cluster"]).to_numpy() + 1
    names = groups["label"].to_pylist()
    if len(names) > _MOST_COLOURS:
        names[_MOST_COLOURS - 1] = "Smaller groups"
    colours = np.minimum(ranks, _MOST_COLOURS)
    return colours, [names[colour - 1] for colour in colours]


def _scores(clusters: pa.Table) -> dict[str, Array]:
    """Every item needs every score, so a cluster with no dated paper gets the corpus's."""
    owners = row_numbers(list_offsets(clusters["years"]))
    if not len(owners):
        return {}
    years, sizes = list_values(clusters["years"]), list_values(clusters["year_sizes"]).astype(float)
    papers, total = (np.bincount(owners, weights, len(clusters)) for weights in (sizes, sizes * years))
    mean = np.where(papers > 0, total / np.maximum(papers, 1), total.sum() / papers.sum())
    return {
        "score<Avg. pub. year>": mean.round(2),
        "score<Growth>": clusters["growth"].fill_null(1).to_numpy().round(3),
    }


def links_of(items: pa.Table) -> pa.Table:
    """Each pair once, though both may list it. The layout may still tie a cluster that an update emptied."""
    ends = items["id"].to_numpy()[row_numbers(list_offsets(items["ties"]))], list_values(items["ties"])
    pairs = pa.table([np.minimum(*ends), np.maximum(*ends), list_values(items["strengths"])], LINK_COLUMNS)
    pairs = pairs.filter(np.isin(ends[1], items["id"].to_numpy()))
    links = pairs.group_by(LINK_COLUMNS[:2]).aggregate([("strength", "max")]).rename_columns(LINK_COLUMNS)
    return links.sort_by([(name, "ascending") for name in LINK_COLUMNS[:2]])


def _plain(texts: list[str]) -> pa.Array:
    return pa.array((" ".join(text.split()).translate(_PLAIN) for text in texts), pa.string())


def _description(cluster: dict[str, list[str]]) -> str:
    """VOSviewer shows this as HTML."""
    terms, *titles = (
        html.escape(" ".join(text.split()))
        for text in ["; ".join(cluster["terms"]), *filter(None, cluster["central_titles"])]
    )
    return f"<p>{terms}</p><ul>{''.join(f'<li>{title}</li>' for title in titles[:3])}</ul>"
