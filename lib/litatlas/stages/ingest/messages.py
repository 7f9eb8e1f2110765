"""What the user is told of a corpus: warnings, and why there is none."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pyarrow.compute as pc

from litatlas.errors import InputError
from litatlas.sources.records import REJECT
from litatlas.sources.resolving import FILTERED_BY
from litatlas.workspace.snapshot import Snapshot

Files = Mapping[str, Counter[str]]  # what was read from each path

_STRAY_CLASHES = 0.01  # of the records


def refuse_shared_ids(clashes: int, records: int) -> None:
    if clashes > max(1, _STRAY_CLASHES * records):
        raise InputError(
            f"{clashes:,} of {records:,} records have the `id` of a different article, as happens when several "
            "tables each number their rows from 1. Make the ids unique, or add --set ingest.columns.id=none "
            "to keep `id` as an ordinary column."
        )


def filtered_by(tally: Counter[str]) -> dict[str, int]:
    rules = sorted(name for name, count in tally.items() if count and name.startswith(FILTERED_BY))
    return {name.removeprefix(FILTERED_BY): tally[name] for name in rules}


def warnings(files: Files, tally: Counter[str]) -> Iterator[str]:
    if empty := [path for path, counts in files.items() if not counts["events"]]:
        yield f"No records in {_some(empty)}."
    if rejected := sum(counts["rejected"] for counts in files.values()):
        yield f"{rejected:,} records could not be read. `litatlas export rejects` says where and why."
    if tally["id_clashes"]:
        yield (
            f"{tally['id_clashes']:,} records were left out because another article has their id. "
            "`litatlas export duplicates` lists them."
        )
    if not tally["with_abstract"]:
        yield "No document has an abstract: the corpus has titles only."
    elif bare := [
        path for path, counts in files.items() if counts["records"] and not counts["with_abstract"]
    ]:
        yield f"No abstracts in {_some(bare)}: titles only."


def why_empty(events: Snapshot, files: Files, tally: Counter[str]) -> str:
    read = sum(files.values(), Counter[str]())
    if not read["records"] and not read["rejected"]:
        return f"The corpus is empty: there are no records in {_some(list(files))}."
    causes = [f"{count:,} filtered ({rule})" for rule, count in filtered_by(tally).items()]
    causes += [f"{tally[fate]:,} {fate}" for fate in ("superseded", "deleted") if tally[fate]]
    if read["rejected"]:
        reasons = events.read(["reason"], pc.field("event") == REJECT)["reason"]
        causes.append(f"{read['rejected']:,} rejected (the first: {reasons[0]})")
    return f"The corpus is empty. Of {read['records'] + read['rejected']:,} records: {', '.join(causes)}."


def _some(paths: list[str]) -> str:
    return paths[0] + f" and {len(paths) - 1:,} more files" * (len(paths) > 1)
