"""The small tables that users bring beside a corpus: a clustering, ranked lists, grants or texts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from litatlas.errors import InputError
from litatlas.sources.columns.cells import as_text
from litatlas.sources.columns.headers import header_key, listing
from litatlas.sources.columns.identifiers import ids_of
from litatlas.sources.content import Content, faults_named
from litatlas.sources.reading import format_of, table_rows

_ID_ALIASES = ("pmid", "pubmed id", "doi")


def read_user_table(
    path: str,
    required: Sequence[str],
    aliases: Mapping[str, Sequence[str]] | None = None,
    rename: bool = True,
) -> pa.Table:
    return pa.concat_tables(user_table_pieces(path, required, aliases, rename), promote_options="default")


def user_table_pieces(
    path: str,
    required: Sequence[str],
    aliases: Mapping[str, Sequence[str]] | None = None,
    rename: bool = True,
) -> Iterator[pa.Table]:
    """Every column as trimmed text, null where blank, under a header such as `cluster_name`.

    `aliases` gives other headers for a column, best first; those of `id` are PMID and DOI unless given.
    A column found by an alias takes our name. A malformed row is an error, since nothing here has rejects.
    Without `rename`, every header stays as typed.
    """
    spellings = {name: [name] for name in required} | {"id": ["id", *_ID_ALIASES]}
    spellings |= {name: [name, *others] for name, others in (aliases or {}).items()}

    def places(headers: Sequence[str]) -> dict[str, int]:
        keys = [header_key(header[:200]) for header in headers]
        found: dict[str, int] = {}
        for name, names in spellings.items():
            known = [keys.index(key) for key in map(header_key, names) if key in keys]
            if free := [place for place in known if place not in found.values()]:
                found[name] = free[0]
        return found

    def score(row: Sequence[str]) -> int:
        return len(places(row))

    with faults_named(path):
        try:
            with Path(path).expanduser().open("rb") as stream:
                content, rows = Content(stream), 0
                for batch, faults in table_rows(content, format_of(content, score), score):
                    for row, reason in faults.items():
                        raise InputError(f"row {rows + row + 1}: {reason}")
                    headers = batch.schema.names
                    piece = _renamed(batch, places(headers)) if rename else _as_typed(batch)
                    for name in (name for name in required if name not in piece.column_names):
                        if not rows:
                            wanted = " or ".join(spellings[name])
                            raise InputError(f"has no column {wanted}. Its columns are: {listing(headers)}")
                        # JSON may leave a key out of a whole batch.
                        piece = piece.append_column(name, pa.nulls(len(piece), pa.string()))
                    rows += len(piece)
                    yield piece
        except OSError as fault:
            raise InputError(fault.strerror or str(fault)) from None


def normalise_ids(ids: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Our id for a PMID ("PMID: 123", 123.0) or a DOI (bare, or a URL). Any other id is only trimmed."""
    return ids_of(ids.combine_chunks() if isinstance(ids, pa.ChunkedArray) else ids)


def _as_typed(batch: pa.RecordBatch) -> pa.Table:
    names: list[str] = []
    for place, header in enumerate(batch.schema.names, 1):
        names.append(header if header and header not in names else f"{header or 'column'}_{place}")
    return pa.table([as_text(column) for column in batch.columns], names)


def _renamed(batch: pa.RecordBatch, places: dict[str, int]) -> pa.Table:
    ours = {place: name for name, place in places.items()}
    columns: dict[str, pa.Array] = {}
    for place, header in enumerate(batch.schema.names):
        name = ours.get(place) or re.sub(r"\W+", "_", header.casefold()).strip("_")
        if name and (place in ours or name not in places):
            columns.setdefault(name, as_text(batch.column(place)))
    return pa.table(columns)
