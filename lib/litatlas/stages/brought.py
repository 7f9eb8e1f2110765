"""Results that a user brings as a table: PubMed's ranked lists, or a clustering to be scored."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, Column, null_if_negative
from litatlas.errors import InputError
from litatlas.methods.ranked_lists import ranked_neighbors
from litatlas.methods.registry import METHODS, RANKED_LISTS
from litatlas.settings.tree import Settings
from litatlas.sources.files import stamp
from litatlas.sources.user_tables import user_table_pieces
from litatlas.stages.brought_rows import BroughtRows
from litatlas.stages.context import Context
from litatlas.stages.step import Step, Summary
from litatlas.stages.tallies import counted, summed
from litatlas.workspace.readers import neighbor_rows
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.results import CLUSTERS, NEIGHBORS


def ranked_lists_step(settings: Settings) -> Step:
    path, output = str(settings.similarity.ranked_lists), NEIGHBORS.of(RANKED_LISTS.name)
    uses = {"file": stamp(path), "neighbors": settings.similarity.neighbors}
    return Step(
        f"similarity/{RANKED_LISTS.name}", partial(_read_ranked_lists, path), [DOCUMENTS], [output], uses
    )


def clustering_step(name: str, path: str) -> Step:
    if name in METHODS or not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
        raise InputError(
            f"evaluate.clusterings.{name}: use letters, digits, - and _, and not a method's name."
        )
    run = partial(_read_clustering, name, path)
    return Step(f"cluster/{name}", run, [DOCUMENTS], [CLUSTERS.of(name)], {"file": stamp(path)})


def _read_ranked_lists(path: str, context: Context) -> Summary:
    def checked(lists: pa.Table) -> pa.Table:
        try:
            ranks = lists["rank"].fill_null("").cast(pa.float64())
        except pa.ArrowInvalid as error:
            raise InputError(f"{path}: every rank must be a number. {error}") from None
        return pa.table({"paper": lists["id"], "neighbor": lists["neighbor"], "rank": ranks})

    def scored(documents: pa.Table, rows: Array, lists: pa.Table) -> pa.Table:
        keys, neighbors, ranks = (column.to_numpy() for column in (documents["key"], *lists.columns[1:]))
        return neighbor_rows(documents, ranked_neighbors(keys, rows, neighbors, ranks, k))

    k = context.settings.similarity.neighbors
    lists = BroughtRows.of(context, path, map(checked, user_table_pieces(path, ["id", "neighbor", "rank"])))
    lists = lists.with_keys(context, "paper").with_keys(context, "neighbor")
    lists.write(context, NEIGHBORS.of(RANKED_LISTS.name), scored)
    return {}


def _read_clustering(name: str, path: str, context: Context) -> Summary:
    def placed(documents: pa.Table, rows: Array, brought: pa.Table) -> pa.Table:
        given = numbers[pc.index_in(brought["cluster"], labels).to_numpy()]
        cluster = np.full(len(documents), -1, np.int32)
        cluster[rows] = given
        if len(conflicts := rows[cluster[rows] != given]):
            raise InputError(f"{path}: {documents['id'][conflicts.min()]} is in two clusters.")
        absent = pa.nulls(len(documents), pa.int32())
        levels = {"cluster": null_if_negative(cluster), "area": absent, "field": absent}
        return pa.table({"slot": documents["slot"], "key": documents["key"], **levels})

    pieces = user_table_pieces(path, ["id", "cluster"])
    brought = BroughtRows.of(
        context,
        path,
        (pa.table({"paper": rows["id"], "cluster": rows["cluster"].fill_null("")}) for rows in pieces),
    )
    saved = map(brought.spool.load, range(brought.pieces))
    labels = summed(counted(rows.select(["cluster"])) for rows in saved)["cluster"].combine_chunks()
    numbers = _numbered(pc.if_else(pc.equal(labels, ""), None, labels))
    brought.with_keys(context, "paper").write(context, CLUSTERS.of(name), placed)
    return {}


def _numbered(labels: Column) -> Array:
    """Whole numbers stay as they are; names are numbered in sorted order. Blank or negative: unclustered."""
    if pc.all(pc.match_substring_regex(labels, r"^-?[0-9]{1,7}(\.0)?$"), min_count=0).as_py():
        return np.maximum(labels.cast(pa.float64()).fill_null(-1).to_numpy().astype(np.int32), -1)
    return pc.index_in(labels, pc.unique(labels).drop_null().sort()).fill_null(-1).to_numpy()
