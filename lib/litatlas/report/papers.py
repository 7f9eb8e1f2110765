"""`export papers`: each document with the user's own columns, its cluster at each level and its theme."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Column, list_offsets, row_numbers
from litatlas.report.atlas import Labels, main_method, own_name, unclustered
from litatlas.report.pieces import Pieces, pooled_themes
from litatlas.sources.records import CONTENT
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.results import CLUSTERS, LEVELS
from litatlas.workspace.schemas.trends import DOCUMENT_THEMES
from litatlas.workspace.store import View

CONTENT_COLUMNS = ["id", *(name for name in CONTENT.names if name != "extra")]


def papers(view: View, asked: str | None) -> Pieces:
    documents = view.table(DOCUMENTS)
    method = main_method(view, asked) if asked or view.parts(CLUSTERS) else None
    labels, own = Labels.of(view, method), _own_columns(view)
    clusters = view.table(CLUSTERS.of(method)).pieces(LEVELS) if method else None
    themes = _themes(view) if view.has(DOCUMENT_THEMES) else None
    for piece in documents.pieces(["key", "extra", *CONTENT_COLUMNS]):
        count = len(piece)
        found = labels.beside(next(clusters) if clusters else unclustered(count))
        no_theme = pa.nulls(count, pa.int32()), pa.nulls(count, pa.string())
        found["theme"], found["theme_label"] = next(themes) if themes else no_theme
        columns = {name: piece[name] for name in CONTENT_COLUMNS}
        for name in own:
            columns[own_name(name, [*columns, *found])] = pc.map_lookup(piece["extra"], name, "first")
        yield pa.table(columns | found).take(pc.sort_indices(piece["key"]))


def _own_columns(view: View) -> list[str]:
    """Every name in `extra`, in the order of the users' files as far as they agree."""
    places: dict[str, int] = {}
    entries = pa.list_(pa.struct([("key", pa.string()), ("value", pa.string())]))
    for piece in view.table(DOCUMENTS).pieces(["extra"]):
        rows = piece["extra"].cast(entries)
        names, offsets = pc.struct_field(pc.list_flatten(rows), "key"), list_offsets(rows)
        found = pa.table({"name": names, "place": np.arange(len(names)) - offsets[row_numbers(offsets)]})
        for name, place in zip(
            *found.group_by("name").aggregate([("place", "max")]).to_pydict().values(), strict=True
        ):
            places[name] = max(place, places.get(name, 0))
    return sorted(places, key=lambda name: (places[name], name))


def _themes(view: View) -> Iterator[tuple[Column, Column]]:
    """Each piece's themes, of the analysis of all years and journals, with their terms."""
    pooled = pooled_themes(view)
    labels = pc.binary_join(pooled["terms"], "; ")
    for piece in view.table(DOCUMENT_THEMES).pieces(["theme"]):
        yield piece["theme"], labels.take(pc.index_in(piece["theme"], pooled["theme"]))
