"""The map's data: a little about every cluster, area and field, and the rest in parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.report.atlas import group_names
from litatlas.workspace.schemas.atlas import LABELS
from litatlas.workspace.schemas.layout import LAYOUT
from litatlas.workspace.schemas.results import LEVELS
from litatlas.workspace.store import View

_PART_GROUPS = 200
_DETAILS = ("central", "years", "year_sizes", "journals", "journal_sizes", "funders", "funder_sizes", "ties")


@dataclass(frozen=True)
class MappedGroups:
    rows: pa.Table  # the labels, each with its place

    @classmethod
    def of(cls, view: View, method: str) -> Self:
        labels, layout = view.table(LABELS.of(method)).read(), view.table(LAYOUT.of(method)).read()
        places = layout.take(pc.index_in(group_names(labels), group_names(layout)))
        for column in ("x", "y", "radius", "ties"):
            labels = labels.append_column(column, places[column])
        return cls(labels)

    def outline(self) -> dict[str, Any]:
        """By column. The page draws, searches and ranks the groups from this alone."""
        rows = self.rows
        top = rows.filter(rows["parent"].is_null())
        by_year = pa.table(
            {"year": pc.list_flatten(top["years"]), "size": pc.list_flatten(top["year_sizes"])}
        )
        by_year = by_year.group_by("year").aggregate([("size", "sum")]).sort_by("year")
        return {
            "level": pc.index_in(rows["level"], pa.array(LEVELS)).to_numpy().tolist(),
            **rows.select(["cluster", "parent", "size", "label", "trend"]).to_pydict(),
            "terms": pc.binary_join(rows["terms"], "\n").fill_null("").to_pylist(),
            **{name: pc.round(rows[name], 3).to_pylist() for name in ("x", "y", "radius", "growth")},
            "years": by_year["year"].to_pylist(),
            "year_sizes": by_year["size_sum"].to_pylist(),
            "part_groups": _PART_GROUPS,
        }

    def details(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for part, start in enumerate(range(0, len(self.rows), _PART_GROUPS)):
            yield f"groups-{part}", self.rows[start : start + _PART_GROUPS].select(_DETAILS).to_pydict()

    def clusters(self) -> pa.Table:
        """Number and size of the finest groups, area by area."""
        finest = self.rows.filter(pc.field("level") == LEVELS[0]).sort_by("parent")
        return pa.table({"number": finest["cluster"], "size": finest["size"]})

    def central_to_coarser(self) -> list[str]:
        """A cluster's central papers come with its list of papers; an area or a field has no such list."""
        return pc.list_flatten(self.rows.filter(pc.field("level") != LEVELS[0])["central"]).to_pylist()

    def aligned(self, other: pa.Table, column: str) -> list[int]:
        """A count from another table of groups, for each of these; 0 where that table lacks the group."""
        return (
            other[column]
            .take(pc.index_in(group_names(self.rows), group_names(other)))
            .fill_null(0)
            .to_pylist()
        )
