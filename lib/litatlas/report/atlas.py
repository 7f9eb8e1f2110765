"""What the readers of a labelled map share: the main method, and the clusters and labels of some papers."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Column
from litatlas.report.pieces import methods_with
from litatlas.workspace.schemas.atlas import LABELS
from litatlas.workspace.schemas.results import CLUSTERS, LEVELS
from litatlas.workspace.schemas.table import Table
from litatlas.workspace.store import View

_PREFERRED = ("hybrid", "pmra", "bm25_ta", "tfidf_ta")


def main_method(view: View, asked: str | None = None, table: Table = CLUSTERS) -> str:
    """Of the methods that have this table, the one asked for, else the most preferred, else the first."""
    methods = methods_with(view, table, asked)
    return next((name for name in _PREFERRED if name in methods), methods[0])


@dataclass(frozen=True)
class Labels:
    """One method's labels. Empty if the run has none."""

    rows: pa.Table

    @classmethod
    def of(cls, view: View, method: str | None) -> Self:
        columns, table = ["level", "cluster", "label", "parent", "size"], LABELS.of(str(method))
        return cls(
            view.table(table).read(columns) if view.has(table) else table.schema.empty_table().select(columns)
        )

    def at(self, level: str) -> pa.Table:
        return self.rows.filter(pc.equal(self.rows["level"], level))

    def look_up(self, level: str, numbers: Column, column: str = "label") -> Column:
        rows = self.at(level)
        return rows[column].take(pc.index_in(numbers, rows["cluster"]))

    def beside(self, clusters: pa.Table) -> dict[str, Column]:
        """`cluster`, `cluster_label`, `area`, `area_label`, `field` and `field_label`."""
        columns: dict[str, Column] = {}
        for level in LEVELS:
            columns |= {level: clusters[level], f"{level}_label": self.look_up(level, clusters[level])}
        return columns


def group_names(groups: pa.Table) -> Column:
    """As in "Area 12": what tells the groups (level, cluster) of one method apart."""
    level, number = pc.ascii_title(groups["level"]), groups["cluster"].cast(pa.string())
    return pc.binary_join_element_wise(level, number, " ")


def clusters_of(view: View, method: str, documents: pa.Table) -> pa.Table:
    """The cluster, area and field of each of some documents (slot, key); null if the run has none."""
    if not view.has(CLUSTERS.of(method)):
        return unclustered(len(documents))
    return rows_for(view, CLUSTERS.of(method), documents, LEVELS)


def unclustered(count: int) -> pa.Table:
    return pa.table(dict.fromkeys(LEVELS, pa.nulls(count, pa.int32())))


def rows_for(view: View, table: Table, documents: pa.Table, columns: Collection[str]) -> pa.Table:
    """A per-document table's row for each of some documents (slot, key), in their order, repeats included."""
    rows = view.table(table).rows_of(documents.group_by(["slot", "key"]).aggregate([]), ["key", *columns])
    return rows.take(pc.index_in(documents["key"], rows["key"])).select(list(columns))


def own_name(name: str, taken: Collection[str]) -> str:
    """A user's column keeps its name, unless one of ours has it. Spreadsheets and SQL ignore case."""
    return own_name(f"own_{name}", taken) if name.casefold() in map(str.casefold, taken) else name
