"""From one shard's events to its documents, with every record accounted for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, list_offsets
from litatlas.keys import scramble
from litatlas.sources.filters import Filters
from litatlas.sources.identity import content_hashes
from litatlas.sources.merging import ID_CLASH, merged
from litatlas.sources.records import DELETION, DUPLICATES
from litatlas.sources.revisions import DELETED, STANDS, SUPERSEDED, fates

_POSITION_BITS = 40

FILTERED_BY = "filtered by "


class Resolved(NamedTuple):
    documents: pa.Table  # in order of (slot, key)
    tally: Counter[str]  # counts of records, and a checksum of the documents; those of shards add up


def event_fates(events: pa.Table, sources: Sequence[str]) -> Array:
    """`sources` are the files in the order in which their events apply."""
    ranks = pc.index_in(events["source"], pa.array(sources)).to_numpy().astype(np.int64)
    times = ranks << _POSITION_BITS | events["position"].to_numpy()
    is_deletion = pc.equal(events["event"], DELETION).to_numpy()
    return fates(events["key"].to_numpy(), events["version"].fill_null(0).to_numpy(), is_deletion, times)


def resolve(
    events: pa.Table, sources: Sequence[str], journals: Mapping[str, str], filters: Filters
) -> Resolved:
    """`events` are all the records and deletions of some keys. A record's `reason` says why it has that key."""
    fate = event_fates(events, sources)
    documents = _one_per_key(events.filter(fate == STANDS))
    failures = filters.failures(documents)
    records = 1 + np.diff(list_offsets(documents["duplicates"]))
    kept = failures == ""
    filtered = {FILTERED_BY + rule: int(records[failures == rule].sum()) for rule in set(failures[~kept])}

    order = np.lexsort((documents["key"].to_numpy(), documents["slot"].to_numpy()))
    documents = _with_journals(documents.take(order[kept[order]]), journals)
    hashes = content_hashes(documents)
    reasons = pc.struct_field(pc.list_flatten(documents["duplicates"]), "reason")
    tally = Counter(filtered)
    tally.update(
        documents=len(documents),
        with_abstract=len(documents) - documents["abstract"].null_count,
        with_mesh=int(np.count_nonzero(np.diff(list_offsets(documents["mesh"])))),
        duplicates=len(reasons),
        id_clashes=len(reasons.filter(pc.equal(reasons, ID_CLASH))),
        superseded=int((fate == SUPERSEDED).sum()),
        deleted=int((fate == DELETED).sum()),
        filtered=sum(filtered.values()),
        checksum=int(scramble(hashes ^ documents["key"].to_numpy()).sum()),
    )
    return Resolved(documents.append_column("content_hash", pa.array(hashes)), tally)


def _one_per_key(records: pa.Table) -> pa.Table:
    """Only the records that have a duplicate pass through Python."""
    records = records.append_column("duplicates", pa.nulls(len(records), DUPLICATES))
    _, group, sizes = np.unique(records["key"].to_numpy(), return_inverse=True, return_counts=True)
    repeated = sizes[group] > 1
    if not repeated.any():
        return records
    groups: dict[int, list[dict[str, object]]] = {}
    for record in records.filter(repeated).to_pylist():
        groups.setdefault(record["key"], []).append(record)
    merges = pa.Table.from_pylist([merged(members) for members in groups.values()], records.schema)
    return pa.concat_tables([records.filter(~repeated), merges])


def _with_journals(documents: pa.Table, spellings: Mapping[str, str]) -> pa.Table:
    old, new = pa.array(list(spellings), pa.string()), pa.array(list(spellings.values()), pa.string())
    journals = pc.coalesce(new.take(pc.index_in(documents["journal"], old)), documents["journal"])
    return documents.set_column(documents.schema.get_field_index("journal"), "journal", journals)
