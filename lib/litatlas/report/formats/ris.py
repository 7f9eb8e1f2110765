"""Papers as RIS, for reference managers."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from litatlas.errors import InputError
from litatlas.sources.records import CONTENT

_TAGS = {
    "TI": "title",
    "AU": "authors",
    "PY": "year",
    "JO": "journal",
    "AB": "abstract",
    "DO": "doi",
    "LA": "languages",
}


def write_ris(file: pa.NativeFile, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    if not {"id", *_TAGS.values()} <= set(schema.names):
        raise InputError("Only `papers` and `documents` can be written as RIS.")
    noted = [name for name in schema.names if name not in ("id", *CONTENT.names)]
    for batch in (batch for piece in pieces for batch in piece.to_batches(8192)):
        file.write("".join(_record(paper, noted) for paper in batch.to_pylist()).encode())


def _record(paper: dict[str, Any], noted: list[str]) -> str:
    """No value keeps a line break or two spaces in a row, so none can pass for a tag."""
    lines = (f"{tag}  - {' '.join(str(value).split())}\r\n" for tag, value in _fields(paper, noted))
    return "".join([*lines, "ER  - \r\n\r\n"])


def _fields(paper: dict[str, Any], noted: list[str]) -> Iterator[tuple[str, Any]]:
    yield from (("TY", "JOUR"), ("ID", paper["id"]))
    for tag, column in _TAGS.items():
        values = paper[column] if isinstance(paper[column], list) else [paper[column]]
        yield from ((tag, value) for value in values if value is not None)
    yield from (("KW", word) for word in dict.fromkeys([*(paper["keywords"] or []), *(paper["mesh"] or [])]))
    if paper["pmid"]:
        yield from (("AN", paper["pmid"]), ("UR", f"https://pubmed.ncbi.nlm.nih.gov/{paper['pmid']}/"))
    if paper["retracted"]:
        yield "N1", "Retracted"
    yield from (("N1", f"{name}: {paper[name]}") for name in noted if paper[name] is not None)
