"""PubMed XML to events, a column at a time."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array
from litatlas.errors import InputError
from litatlas.sources.columns.cells import extract, lists_of, mask
from litatlas.sources.columns.identifiers import dois_of
from litatlas.sources.limits import MB, TEXT_BYTES
from litatlas.sources.pubmed_xml.hits import Hits, first_of_each, owners, where
from litatlas.sources.pubmed_xml.paths import PATHS
from litatlas.sources.pubmed_xml.stream import scan_records
from litatlas.sources.records import DELETION, EVENTS, RECORD, REJECT
from litatlas.text.grants import grant_key

_NUMBER = r"^0*(?P<value>[1-9]\d{0,8})$"
_YEAR = r"(?:^|\D)(?P<value>[12]\d{3})(?:\D|$)"
_RETRACTIONS = pa.array(["RetractionIn", "RetractedandRepublishedIn"])


def read_pubmed(stream: BinaryIO) -> Iterator[pa.RecordBatch]:
    """The records, deletions and rejects of a decompressed, buffered stream, in file order.

    A fault may come to light after some batches were yielded: keep none until the last has come.
    """
    position = 1
    try:
        for hits in scan_records(stream, PATHS):
            batch = _Events(hits).batch(position)
            position += len(batch)
            if len(batch):
                yield batch
    except UnicodeError as error:
        raise InputError(f"the XML is not in the encoding that it declares: {error}") from None


class _Events:
    """The columns of one run of records. A row is an event."""

    def __init__(self, hits: Hits) -> None:
        self.hits = hits
        self.starts = hits.places("article", "bare citation", "deleted pmid", "stranger")
        self.links = hits.places("link")
        self.link_types = hits.attribute(self.links, "link type", "")

    def batch(self, first_position: int) -> pa.RecordBatch:
        hits, count = self.hits, len(self.starts)
        places = hits.places("pmid", "deleted pmid")
        pmid = extract(self.first(places, hits.text(places)), _NUMBER)
        version = extract(self.first(places, hits.attribute(places, "version", "1")), _NUMBER)
        content = self.content()
        longest = pc.max_element_wise(*(pc.binary_length(content[name]) for name in ("title", "abstract")))
        faults = {
            "not a PubMed record": hits.are(self.starts, "stranger"),
            "no valid PMID": mask(pmid.is_null()),
            "the PMID's version is not a number": mask(version.is_null()),
            f"a title or abstract of more than {TEXT_BYTES // MB} MB": mask(pc.greater(longest, TEXT_BYTES)),
        }
        rejected = np.logical_or.reduce(list(faults.values()))
        deleted = hits.are(self.starts, "deleted pmid")
        if (rejected | deleted).any():
            records = pa.array(np.arange(count), mask=rejected | deleted)
            content = {name: column.take(records) for name, column in content.items()}
        columns = {
            "position": pa.array(first_position + np.arange(count)),
            "event": pa.array(np.select([rejected, deleted], [REJECT, DELETION], RECORD)),
            "reason": pa.array(np.select(list(faults.values()), list(faults), ""), mask=~rejected),
            "version": version.cast(pa.int32()).fill_null(1),
            "pmid": where(~rejected, pmid),
            **content,
        }
        arrays = [columns.get(field.name, pa.nulls(count, field.type)) for field in EVENTS]
        return pa.RecordBatch.from_arrays(arrays, schema=EVENTS)

    def content(self) -> dict[str, pa.Array]:
        book_title = self.text("book title")
        abstract = pc.binary_join(self.texts("section"), " ")
        grants, funders = self.funding()
        years = (extract(self.text(state), _YEAR) for state in ("year", "online year"))
        return {
            "year": pc.coalesce(*years).cast(pa.int32()),
            "journal": pc.coalesce(self.text("journal title"), self.text("journal short title"), book_title),
            "title": pc.coalesce(self.translated_title(), self.text("original title"), book_title),
            "abstract": where(pc.not_equal(abstract, ""), abstract),
            "doi": self.doi(),
            "mesh": self.texts("descriptor"),
            "grants": grants,
            "references": self.references(),
            "authors": self.authors(),
            "keywords": self.texts("keyword"),
            "funders": funders,
            "languages": self.texts("language"),
            "publication_types": self.texts("publication type"),
            "retracted": self.retracted(),
        }

    def first(self, places: Array, values: pa.Array) -> pa.Array:
        return first_of_each(owners(self.starts, places), values, len(self.starts))

    def lists(self, places: Array, values: pa.Array, distinct: bool = False) -> pa.Array:
        return lists_of(owners(self.starts, places), values, len(self.starts), distinct)

    def text(self, state: str) -> pa.Array:
        return self.hits.child(self.starts, state)

    def texts(self, state: str) -> pa.Array:
        places = self.hits.places(state)
        return self.lists(places, self.hits.text(places))

    def translated_title(self) -> pa.Array:
        title = self.text("title")
        return where(pc.invert(pc.match_substring_regex(title, r"(?i)^\[not available\]\.?$")), title)

    def doi(self) -> pa.Array:
        hits = self.hits
        locations, ids = hits.places("location"), hits.places("id")
        is_doi = pc.equal(hits.attribute(locations, "location type", ""), "doi")
        is_valid = pc.not_equal(hits.attribute(locations, "location validity", "Y"), "N")
        located = dois_of(where(is_doi, hits.text(locations)))
        listed = dois_of(where(pc.equal(hits.attribute(ids, "id type", "pubmed"), "doi"), hits.text(ids)))
        # The list of ids repeats a wrong DOI without saying that it is wrong.
        wrong = self.first(locations, where(pc.invert(is_valid), located)).take(owners(self.starts, ids))
        listed = where(pc.not_equal(listed, wrong.fill_null("")), listed)
        return pc.coalesce(self.first(locations, where(is_valid, located)), self.first(ids, listed))

    def authors(self) -> pa.Array:
        hits = self.hits
        lists, places = hits.places("authors", "book authors"), hits.places("author")
        counts = mask(pc.not_equal(hits.attribute(lists, "author role", "authors"), "editors"))
        # A book's authors stand in only for a chapter that has none of its own.
        rows, is_own = owners(self.starts, lists), hits.are(lists, "authors")
        counts &= is_own | ~np.isin(rows, rows[counts & is_own])
        is_valid = mask(pc.not_equal(hits.attribute(places, "author validity", "Y"), "N"))
        last, fore = hits.child(places, "last name"), hits.child(places, "fore name")
        names = pc.coalesce(pc.binary_join_element_wise(last, fore, ", "), last)
        return self.lists(places, where(is_valid & counts[owners(lists, places)], names))

    def funding(self) -> tuple[pa.Array, pa.Array]:
        places = self.hits.places("grant")
        numbers, agencies = self.hits.child(places, "grant number"), self.hits.child(places, "agency")
        keys = pa.array(map(grant_key, numbers.to_pylist(), agencies.to_pylist(), strict=True), pa.string())
        return self.lists(places, keys, distinct=True), self.lists(places, agencies, distinct=True)

    def references(self) -> pa.Array:
        hits = self.hits
        references, ids = hits.places("reference"), hits.places("cited id")
        kinds = hits.attribute(ids, "cited id type", "pubmed")
        pmids = ids[mask(pc.equal(kinds, "pubmed"))]
        by_pmid = first_of_each(
            owners(references, pmids), extract(hits.text(pmids), _NUMBER), len(references)
        )
        dois = ids[mask(pc.equal(kinds, "doi")) & mask(by_pmid.is_null())[owners(references, ids)]]
        as_ids = pc.binary_join_element_wise("doi:", dois_of(hits.text(dois)), "")
        cited = pc.coalesce(by_pmid, first_of_each(owners(references, dois), as_ids, len(references)))
        # Before <ReferenceList>, MEDLINE kept references among the comments and corrections.
        linked = where(
            pc.equal(self.link_types, "Cites"), extract(hits.child(self.links, "linked pmid"), _NUMBER)
        )
        places = np.concatenate([self.links, references])
        order = np.argsort(places, kind="stable")
        return self.lists(places[order], pa.concat_arrays([linked, cited]).take(order), distinct=True)

    def retracted(self) -> pa.Array:
        types = self.hits.places("publication type")
        by_type = types[mask(pc.equal(self.hits.text(types), "Retracted Publication"))]
        by_notice = self.links[mask(pc.is_in(self.link_types, _RETRACTIONS))]
        rows = owners(self.starts, np.concatenate([by_type, by_notice]))
        return pa.array(np.bincount(rows, minlength=len(self.starts)) > 0)
