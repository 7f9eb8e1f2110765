"""Feeds a stream to the scanner a few megabytes at a time, and words the faults that it finds."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array
from litatlas.errors import InputError
from litatlas.jit import kernel
from litatlas.sources.limits import MB
from litatlas.sources.pubmed_xml import scanner
from litatlas.sources.pubmed_xml.hits import Grammar, Hits, owners
from litatlas.sources.pubmed_xml.prolog import read_prolog

CHUNK_BYTES = 8 * MB
MAX_RECORD_BYTES = 64 * MB

_LINE_FEED = ord("\n")
_STARTS_OF_SPACES = [0xC285, 0xC2A0, 0xE19A, 0xE280, 0xE281, 0xE380]  # their first two bytes in UTF-8
_FAULTS = {
    scanner.BAD_TEXT: "a control character, or an & that starts no reference",
    scanner.BAD_TAG: "a broken tag",
    scanner.WRONG_END_TAG: "an end tag that does not match its start tag",
    scanner.TOO_DEEP: f"elements nested more than {scanner.MAX_DEPTH} deep",
    scanner.AFTER_ROOT: "more follows the end of the document (keep each download in a file of its own)",
}


def scan_records(stream: BinaryIO, grammar: Grammar) -> Iterator[Hits]:
    """The hits of each run of whole records. A root in the state "set" holds records; any other is one."""
    prolog, pending, stream = read_prolog(stream)
    root_state = grammar.rules["document"].get(prolog.root)
    if prolog.root.lower() == "html":
        raise InputError("this is an HTML page, perhaps a server's error message, and not PubMed XML")
    if root_state is None:
        raise InputError(f"the root element is <{prolog.root}>, so this is not PubMed XML")

    line = prolog.lines + 1
    stack = np.empty((scanner.MAX_DEPTH + 1, 3), np.int64)
    while True:
        if len(pending) > MAX_RECORD_BYTES:
            raise InputError(f"the record after line {line} is larger than {MAX_RECORD_BYTES // MB} MB")
        # A long record doubles the read, so that it is scanned again only a few times.
        more = stream.read(min(max(CHUNK_BYTES, len(pending)), MAX_RECORD_BYTES + 1 - len(pending)))
        data = np.frombuffer(b"".join([pending, more, b"\0"]), np.uint8)
        most_hits = len(data) // len("<a>") + 2
        states, offsets = np.empty(most_hits, np.uint8), np.empty(most_hits, np.int32)
        text = np.empty(len(data), np.uint8)
        outcome, stop, root_end, used, hits = scanner.scan(data, grammar.edges, stack, states, offsets, text)

        if stop < len(data) - 1:
            raise InputError(f"malformed XML at line {line + _lines(data[:stop])}: {_FAULTS[outcome]}")
        if not more and outcome != scanner.FINISHED:
            raise InputError(f"the XML is truncated: it breaks off at line {line + _lines(data)}")
        if more and (root_state != "set" or not used):
            pending = data[:-1].tobytes()
            continue

        _check_utf8(data[: used if more else stop], line)
        texts = pa.StringArray.from_buffers(hits, pa.py_buffer(offsets), pa.py_buffer(text))
        unfinished = _unfinished(text[: offsets[hits]], offsets[: hits + 1])
        finished = _with_plain_spaces(prolog.resolve_references(texts.take(unfinished)))
        rows = np.arange(hits)
        rows[unfinished] = hits + np.arange(len(unfinished))
        yield Hits(grammar, states[:hits], rows, pa.concat_arrays([texts, finished]))
        if not more:
            return
        # Behind the root's start tag, what is left is a document again, so the scanner keeps no state.
        line += _lines(data[root_end:used])
        pending = data[:root_end].tobytes() + data[used:-1].tobytes()


def _unfinished(text: Array, offsets: Array) -> Array:
    """The few hits whose text has a reference, or may have one of Unicode's spaces."""
    leads = np.flatnonzero(text >= 0xC2)
    spaces = leads[np.isin(text[leads].astype(np.uint16) << 8 | text[leads + 1], _STARTS_OF_SPACES)]
    return np.unique(owners(offsets, np.append(spaces, np.flatnonzero(text == scanner.REFERENCE_MARK))))


def _with_plain_spaces(texts: pa.Array) -> pa.Array:
    """The scanner knows only ASCII's white space, but publishers also use no-break and thin spaces."""
    candidates = pc.invert(pc.string_is_ascii(texts))
    plain = pc.binary_join(pc.utf8_split_whitespace(texts.filter(candidates)), " ")
    return pc.replace_with_mask(texts, candidates, plain)


@kernel
def _lines(data: Array) -> int:
    count = 0
    for i in range(len(data)):
        count += data[i] == _LINE_FEED
    return count


def _check_utf8(data: Array, line: int) -> None:
    bounds = pa.py_buffer(np.array([0, len(data)], np.int32))
    try:
        pa.StringArray.from_buffers(1, bounds, pa.py_buffer(data)).validate(full=True)
    except pa.ArrowInvalid:
        before = data.tobytes().decode(errors="replace").partition("\ufffd")[0]
        line += before.count("\n")
        raise InputError(f"malformed XML at line {line}: not UTF-8, and declares no other encoding") from None
