"""Lists every paper by its cluster or theme, in parts small enough for the page to load one at a click."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, locate
from litatlas.keys import shard_of
from litatlas.report.html.site import Site
from litatlas.workspace.snapshot import Snapshot

PART_PAPERS = 5000

_TEXTS = ("id", "title", "journal", "pmid", "doi", "author")


class Parts(NamedTuple):
    """Small groups share a part. A large one is spread over several, each a random sample of it."""

    groups: Array  # their numbers, rising, after -1 for the papers that are in no group
    first: Array
    spans: Array
    total: int

    @classmethod
    def of(cls, groups: pa.Table, papers: int) -> Self:
        """`groups` has number and size, with those that are read together standing together."""
        numbers, sizes = (column.to_numpy() for column in groups.columns)
        numbers, sizes = np.append(numbers, -1), np.append(sizes, papers - sizes.sum())
        spans = np.maximum(sizes // PART_PAPERS, 1)
        fills_its_part = np.cumsum(sizes) // PART_PAPERS > (np.cumsum(sizes) - sizes) // PART_PAPERS
        first = np.cumsum(spans * fills_its_part) - spans * fills_its_part
        order = np.argsort(numbers)
        return cls(numbers[order], first[order], spans[order], int(first[-1] + spans[-1]))

    def part_of(self, groups: Array, slots: Array) -> Array:
        row = locate(self.groups, groups)
        return self.first[row] + shard_of(slots, self.spans[row])

    def for_page(self) -> dict[str, Any]:
        """What the page needs to find a group's parts."""
        columns = {"groups": self.groups, "first": self.first, "spans": self.spans}
        return {"parts": self.total, **{name: values.tolist() for name, values in columns.items()}}


class Listed(NamedTuple):
    inside: dict[str, str]  # parts for the page itself
    featured: pa.Table


@dataclass(frozen=True)
class Listing:
    """One exchange: `send` runs on each shard, and `write` on what each task receives."""

    site: Site
    documents: Snapshot
    members: Snapshot  # per document, with its group's number in `column`
    column: str
    parts: Parts
    featured: pa.Array  # the ids of the papers that the page shows without loading their part
    shards: int

    def send(self, shard: int) -> tuple[pa.Table, Array]:
        columns = ["slot", "year", "retracted", "authors", *_TEXTS[:-1]]
        papers = self.documents.shard(shard, self.shards, columns)
        group = self.members.shard(shard, self.shards, [self.column])[self.column].fill_null(-1).to_numpy()
        part = self.parts.part_of(group, papers["slot"].to_numpy())
        first = pc.binary_join(pc.list_slice(papers["authors"], 0, 1), "")
        others = pc.if_else(pc.greater(pc.list_value_length(papers["authors"]), 1), " et al.", "")
        added = {"author": pc.binary_join_element_wise(first, others, ""), "group": group, "part": part}
        return pa.table(
            {name: papers[name] for name in columns if name != "authors"} | added
        ), part % self.shards

    def write(self, task: int, papers: pa.Table) -> Listed:
        order = [("part", "ascending"), ("group", "ascending"), ("year", "descending"), ("slot", "ascending")]
        papers = papers.sort_by(order)
        inside: dict[str, str] = {}
        for part in range(task, self.parts.total, self.shards):
            start, end = np.searchsorted(papers["part"].to_numpy(), [part, part + 1])
            inside |= self.site.put(f"{self.column}-papers-{part}", as_columns(papers[start:end]))
        return Listed(inside, papers.filter(pc.is_in(papers["id"], self.featured)))


def as_columns(papers: pa.Table) -> dict[str, Any]:
    """A column of text is one string with a line for each paper, which is quick to write, parse and search."""
    lines = {}
    for name in _TEXTS:
        texts = pc.replace_substring(papers[name].fill_null(""), "\n", " ").combine_chunks()
        lines[name] = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), "\n")[0].as_py()
    return {
        **lines,
        "year": papers["year"].fill_null(0).to_numpy().tolist(),
        "group": papers["group"].to_numpy().tolist(),
        "retracted": np.flatnonzero(papers["retracted"].fill_null(False).to_numpy()).tolist(),
    }
