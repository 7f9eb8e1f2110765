"""What can only be seen across shards: a new baseline's share, journals' spellings and duplicates."""

import operator
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, locate
from litatlas.keys import keys_of, slots_of
from litatlas.sources.identity import CLUES
from litatlas.sources.matching import MERGES, match, title_keys
from litatlas.sources.records import RECORD
from litatlas.sources.resolving import event_fates
from litatlas.sources.revisions import STANDS
from litatlas.stages.ingest.events import Events
from litatlas.text.journals import unify_journals

_SIEVE_MASK = (1 << 22) - 1


def share_kept(events: Events, old: Sequence[str], new: Sequence[str]) -> float:
    """The share of the old files' standing PMIDs that the new files have too."""

    def count(shard: pa.Table) -> tuple[int, int]:
        is_new = pc.is_in(shard["source"], pa.array(new)).to_numpy()
        earlier = shard.filter(~is_new)
        standing = earlier["key"].to_numpy()[event_fates(earlier, old) == STANDS]
        return int(np.isin(standing, shard["key"].to_numpy()[is_new]).sum()), len(standing)

    columns = ["slot", "key", "version", "event", "source", "position"]
    counts = events.of_files([*old, *new]).by_shard(columns, len(events.parts), count)
    return sum(kept for kept, _ in counts) / max(1, sum(standing for _, standing in counts))


def journal_spellings(events: Events) -> dict[str, str]:
    """The spellings that give way to a better one."""

    def count(part: pa.Table) -> Counter[str]:
        names, counts = pc.value_counts(part["journal"].drop_null()).flatten()
        return Counter(dict(zip(names.to_pylist(), counts.to_pylist(), strict=True)))

    counts = dict(sorted(events.fold(["journal"], count, operator.iadd).items()))
    return {old: new for old, new in unify_journals(counts).items() if old != new}


def merges_of(events: Events) -> pa.Table:
    """Only the ids that share a DOI or title with another id, and could still merge, reach the driver."""

    def compared(part: pa.Table) -> pa.Table:
        return part.drop_columns("title").append_column("title_key", title_keys(part["title"]))

    records = events.where(pc.field("event") == RECORD)
    if not len(keys := _keys_that_may_merge(records)):
        return MERGES.empty_table()
    # Every record of such an id takes part: another of them may have the PMID or DOI that forbids a merge.
    involved = records.where(pc.field("key").isin(keys))
    return match(involved.collect(["id", "pmid", "doi", "title", "year"], compared))


def under_merged_ids(events: pa.Table, merges: pa.Table) -> pa.Table:
    if not len(merges):
        return events
    moves = merges.take(pc.index_in(events["id"], merges["id"]))
    ids = pc.coalesce(moves["merged_id"], events["id"])
    keys, moved = events["key"].to_numpy().copy(), moves["id"].is_valid().to_numpy()
    keys[moved] = keys_of(ids.filter(moved))
    reasons = pc.coalesce(moves["reason"], events["reason"])
    new = {"id": ids, "reason": reasons, "key": keys, "slot": slots_of(keys)}
    return pa.table({name: new.get(name, events[name]) for name in events.column_names})


def _keys_that_may_merge(records: Events) -> Array:
    """Those with a clue that another key has too, where one of its records lacks a PMID.

    A sieve, the low bits of such records' clues, keeps nearly all others out of the shuffle when they are few.
    """
    columns = ["key", "pmid", *CLUES]
    sieve = records.where(pc.field("pmid").is_null()).fold(
        columns, lambda part: np.unique(_clues(part)["clue"].to_numpy() & _SIEVE_MASK), np.union1d
    )

    def sifted(part: pa.Table) -> pa.Table:
        clues = _clues(part)
        clues = clues.filter(locate(sieve, clues["clue"].to_numpy() & _SIEVE_MASK) >= 0)
        return clues.append_column("slot", pa.array(slots_of(clues["clue"].to_numpy())))

    def shared(clues: pa.Table) -> Array:
        groups = clues.group_by("clue").aggregate([("key", "min"), ("key", "max"), ("lacks_pmid", "any")])
        groups = groups.filter((pc.field("key_min") != pc.field("key_max")) & pc.field("lacks_pmid_any"))
        return clues["key"].filter(pc.is_in(clues["clue"], groups["clue"])).to_numpy()

    return np.unique(np.concatenate(records.by_shard(columns, len(records.parts), shared, sifted)))


def _clues(records: pa.Table) -> pa.Table:
    owners = {"key": records["key"], "lacks_pmid": records["pmid"].is_null()}
    return pa.concat_tables(pa.table({"clue": records[name], **owners}) for name in CLUES).drop_null()
