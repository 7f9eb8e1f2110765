"""Chooses each group's label, terms and central papers, from a sample of its papers that one task reads."""

from functools import partial

import numpy as np
import pyarrow as pa

from litatlas.arrays import Array
from litatlas.keys import SLOT_BITS
from litatlas.methods.labels.background import fit_background
from litatlas.methods.labels.candidates import find_candidates, leading
from litatlas.methods.labels.naming import name_groups
from litatlas.methods.labels.tally import Groups
from litatlas.spark.tasks import exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.report.groups import Grouping, as_lists
from litatlas.stages.step import Step, Summary, keep
from litatlas.text.passages import PASSAGE_COLUMNS, PASSAGES, passages_of
from litatlas.workspace.schemas.atlas import NAMES, PHRASES
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.schemas.results import CLUSTERS, LEVELS
from litatlas.workspace.snapshot import Snapshot

_BACKGROUND_PAPERS = 30_000  # enough to measure a share of one in ten thousand
_READ_WHOLE = 100  # of a larger group, about √(100 · size) papers are read
_CENTRAL_PAPERS = 5


def background_step() -> Step:
    return Step("report/phrases", _fit_background, [DOCUMENTS], [PHRASES], revision=2, update=keep)


def naming_step(name: str) -> Step:
    reads = [DOCUMENTS, PHRASES, CLUSTERS.of(name)]
    return Step(f"report/names/{name}", partial(_name, name), reads, [NAMES.of(name)], update=keep)


def _fit_background(context: Context) -> Summary:
    documents = context.inputs.table(DOCUMENTS)

    def task(_: int) -> pa.Table:
        sample = documents.shard(0, max(1, round(len(documents) / _BACKGROUND_PAPERS)), PASSAGE_COLUMNS)
        return fit_background(passages_of(sample))

    [background] = context.map(task, [0])
    context.write(PHRASES, background)
    return {"phrases": len(background)}


def _name(name: str, context: Context) -> Summary:
    """A cluster is named where it is read, among its siblings. The other groups' siblings meet on the driver."""
    grouping = Grouping.of(context, name)
    if not len(grouping):
        context.write(NAMES.of(name), NAMES.schema.empty_table())
        return {}
    read = partial(_read, grouping, context.inputs.table(PHRASES))
    found = exchange_rows(context.spark, partial(_samples, grouping), read, grouping.shards)
    names, candidates, central = (pa.concat_tables(parts) for parts in zip(*found, strict=True))
    others = np.flatnonzero(~grouping.follows_area(np.arange(len(grouping))))
    names = pa.concat_tables([names, _named(grouping, others, candidates, central)])
    context.write(NAMES.of(name), names.sort_by("group"))
    return {}


def _samples(grouping: Grouping, shard: int) -> tuple[pa.Table, Array]:
    """Papers with their passages and, at each level, the group that the receiver reads them for, or -1."""
    documents = grouping.documents.shard(shard, grouping.shards, ["slot", "id", *PASSAGE_COLUMNS])
    group = grouping.memberships(shard)
    # Slots are spread evenly, so those below a bound are a sample on which all tasks agree.
    bound = np.sqrt(_READ_WHOLE / grouping.sizes[group]) * 2**SLOT_BITS
    is_read = (group >= 0) & (documents["slot"].to_numpy() < bound)
    reader = np.where(is_read, grouping.receivers(group), -1)
    trips = np.unique((np.arange(len(documents)) * grouping.shards + reader)[is_read])
    paper, receivers = np.divmod(trips, grouping.shards)
    papers = passages_of(documents).append_column("id", documents["id"]).take(paper)
    read_for = np.where(reader[:, paper] == receivers, group[:, paper], -1)
    return pa.table([*papers.columns, *read_for], [*papers.column_names, *LEVELS]), receivers


def _read(grouping: Grouping, background: Snapshot, _: int, papers: pa.Table) -> list[pa.Table]:
    """The names of the clusters in areas; and the other groups' candidate phrases and central papers.

    Papers come in order of slot, however the corpus is sharded.
    """
    memberships = np.concatenate([papers[level].to_numpy() for level in LEVELS])
    order = np.argsort(memberships, kind="stable")[np.count_nonzero(memberships < 0) :]
    own, starts = np.unique(memberships[order], return_index=True)
    groups = Groups(np.append(starts, len(order)), order % max(len(papers), 1))

    candidates, typicality = find_candidates(papers.select(PASSAGES), groups, background.read())
    candidates = candidates.set_column(0, "group", pa.array(own[candidates["group"].to_numpy()]))
    best = leading(memberships[order], typicality, _CENTRAL_PAPERS)
    central = papers.select(["id", "title"]).take(groups.members[best])
    central = central.append_column("group", pa.array(memberships[order][best]))

    here, elsewhere = [], []
    for rows in (candidates, central):
        follows = grouping.follows_area(rows["group"].to_numpy())
        here.append(rows.filter(follows))
        elsewhere.append(rows.filter(~follows))
    return [_named(grouping, own[grouping.follows_area(own)], *here), *elsewhere]


def _named(grouping: Grouping, groups: Array, candidates: pa.Table, central: pa.Table) -> pa.Table:
    """Rows of `names`, with their `group`, for some whole families of groups."""
    central = central.sort_by("group")  # stable, so each group's best stays first
    ids, titles = (as_lists(groups, central["group"].to_numpy(), central[name]) for name in ("id", "title"))
    candidates = candidates.set_column(0, "group", pa.array(np.searchsorted(groups, candidates["group"])))
    family = grouping.parents[groups].astype(np.int64) * len(LEVELS) + grouping.depths(groups)
    names = name_groups(candidates, family, titles)
    columns = {
        "label": pa.array([name.label for name in names], pa.string()),
        "terms": pa.array([name.terms for name in names], pa.list_(pa.string())),
        "central": ids,
        "group": groups.astype(np.int64),
    }
    described = grouping.described(groups)
    return pa.table({"level": described["level"], "cluster": described["cluster"], **columns})
