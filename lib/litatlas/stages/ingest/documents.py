"""Resolves all files' events into documents: revisions, deletions, duplicates and filters."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.errors import InputError
from litatlas.sources.filters import Filters
from litatlas.sources.identity import CLUES
from litatlas.sources.matching import MERGES
from litatlas.sources.resolving import Resolved, resolve
from litatlas.sources.revisions import order_files
from litatlas.spark.tasks import Removed, Tally
from litatlas.spark.writing import Written
from litatlas.stages.context import Context
from litatlas.stages.ingest import messages
from litatlas.stages.ingest.events import Events
from litatlas.stages.ingest.matching import journal_spellings, merges_of, share_kept, under_merged_ids
from litatlas.stages.step import Summary, digest
from litatlas.workspace.schemas.corpus import DOCUMENTS, EVENTS

Resolve = Callable[[pa.Table], Resolved]

_COUNTED = ("documents", "with_abstract", "with_mesh", "duplicates", "superseded", "deleted", "filtered")
_RESOLVED_FROM = [name for name in EVENTS.schema.names if name not in ("file", *CLUES)]


def resolve_documents(context: Context, earlier: dict[str, Any] | None = None) -> Summary:
    """`earlier` is the `state` of the last summary, if the same filters made it."""
    entries = context.inputs.summary(EVENTS)
    files = {entry["path"]: Counter(entry["counts"]) for entry in entries.values()}
    read = sum(files.values(), Counter[str]())
    if not read["records"]:
        raise InputError(messages.why_empty(context.inputs.table(EVENTS), files, Counter()))
    filters, events = Filters.load(context.settings.ingest), Events.of(context)
    # A baseline that has replaced an earlier one still does, as long as no file has changed or gone.
    unchanged = earlier and entries.keys() >= {*earlier["files"], *earlier["replaced"]}
    replaced = {entries[file]["path"] for file in earlier["replaced"]} if earlier and unchanged else set()
    sources, notes = order_files(
        list(files), lambda old, new: 1.0 if replaced >= set(old) else share_kept(events, old, new)
    )
    if len(sources) < len(files):
        events = events.of_files(sources)
    journals = journal_spellings(events) if read["with_journal"] else {}
    merges = merges_of(events) if read["without_pmid"] else MERGES.empty_table()

    state_of = {entry["path"]: state for state, entry in entries.items()}
    standing = {state_of[path]: path for path in sources}
    records = sum(files[source]["records"] for source in sources)
    state: dict[str, Any] = {
        "files": list(standing),
        "replaced": [file for file in entries if file not in standing],
        "across": digest([journals, merges.to_pydict()]),
    }
    resolved, tally = partial(resolve, sources=sources, journals=journals, filters=filters), Counter[str]()
    new = [standing[file] for file in sorted(standing.keys() - set(earlier["files"]))] if earlier else []
    if earlier and _only_grew(context, earlier, state, sum(files[path]["events"] for path in new)):
        parts = [earlier["tally"], *_patch(context, events, merges, resolved, new)]
    else:
        parts = _write_whole(context, events, merges, resolved, records)
    for part in parts:
        tally.update(part)
    state["tally"] = dict(tally)
    tally["superseded"] += read["records"] - records  # the years that a new baseline has replaced
    messages.refuse_shared_ids(tally["id_clashes"], records)
    if not tally["documents"]:
        raise InputError(messages.why_empty(context.inputs.table(EVENTS), files, tally))

    context.identity = digest(tally["checksum"] % (1 << 64))
    context.notes[:] = [*notes, *messages.warnings(files, tally)]
    return {
        "files": len(files),
        "records_read": read["records"] + read["rejected"],
        **{name: tally[name] for name in _COUNTED},
        "rejected": read["rejected"],
        "filtered_by": messages.filtered_by(tally),
        "state": state,
    }


def update_documents(context: Context) -> Summary:
    return resolve_documents(context, context.earlier.summary(DOCUMENTS)["state"])


def _only_grew(context: Context, earlier: dict[str, Any], state: dict[str, Any], added: int) -> bool:
    """Whether documents that the new files do not name are sure to be as they were, and are worth keeping."""
    return (
        earlier["across"] == state["across"]
        and set(earlier["files"]) < set(state["files"])
        and earlier["tally"]["documents"] >= max(added, context.settings.nightly.min_documents)
    )


def _write_whole(
    context: Context, events: Events, merges: pa.Table, resolved: Resolve, records: int
) -> list[Counter[str]]:
    writer = context.writer(DOCUMENTS)

    def write(shard: pa.Table) -> Written:
        documents, tally = resolved(shard)
        return writer.write([documents, Tally(tally)])

    moved = partial(under_merged_ids, merges=merges)
    return writer.commit(events.by_shard(_RESOLVED_FROM, context.shards_for(records), write, moved))


def _patch(
    context: Context, events: Events, merges: pa.Table, resolved: Resolve, new: list[str]
) -> list[Counter[str]]:
    """Resolve the keys that new files name, without those files and with them. The counts move by the difference."""
    writer = context.writer(DOCUMENTS, context.earlier.table(DOCUMENTS).patches + 1)
    moved = partial(under_merged_ids, merges=merges)
    named = events.of_files(new).collect(["id", "reason", "key"], lambda part: moved(part).select(["key"]))

    def histories(part: pa.Table) -> pa.Table:
        part = moved(part)
        return part.filter(pc.is_in(part["key"], named["key"]))

    def write(history: pa.Table) -> Written:
        before, after = resolved(history.filter(~pc.field("source").isin(new))), resolved(history)
        gone = before.documents.filter(pc.invert(pc.is_in(before.documents["key"], after.documents["key"])))
        after.tally.subtract(before.tally)
        return writer.write([after.documents, Removed(gone), Tally(after.tally)])

    return writer.commit(events.by_shard(_RESOLVED_FROM, context.shards_for(len(named)), write, histories))
