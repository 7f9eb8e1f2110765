"""The one place where a table's columns become events. Every reader of exports ends here."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import list_offsets, row_numbers
from litatlas.sources import limits
from litatlas.sources.columns import fields
from litatlas.sources.columns.cells import as_lists, as_text, lists_of, mask, united
from litatlas.sources.columns.funding import funding_of, grants_of, paired_grants
from litatlas.sources.columns.headers import header_key, require_columns
from litatlas.sources.columns.identifiers import dois_of, ids_of, pmids_of, references_of
from litatlas.sources.records import CONTENT, EVENTS, RECORD, REJECT
from litatlas.text.cleaning import clean_abstracts, clean_texts

Fields = dict[str, pa.Array]

_OUR_EXPORT = {"id", *CONTENT.names} - {"extra", "retracted"}
# We read these, but they may well mean something else to the user, so they are carried along too.
_ALSO_EXTRA = {
    "date",
    "published",
    "source",
    "type",
    "subjects",
    "funding",
    "funder",
    "grant",
    "venue",
    "contributors",
}
_TEXT_COLUMNS = {"title", "abstract"}
_ROW_NUMBER = r"^\d{1,5}$"
_NOTHING = "no title, abstract, author, journal, MeSH term or identifier"


def table_events(batch: pa.RecordBatch, columns: Mapping[str, str], first_position: int) -> pa.RecordBatch:
    """One event for each row. `columns` maps our names to the user's headers; the usual ones are known."""
    headers = batch.schema.names
    places = require_columns(headers, columns)
    given = {column: [batch.column(place) for place in found] for column, found in places.items()}
    best = {column: arrays[0] for column, arrays in given.items()}
    header_of = {column: headers[found[0]] for column, found in places.items()}
    too_long = _drop_long_texts(best, len(batch))

    if all(header_of.get(name) == name for name in _OUR_EXPORT):
        record = _as_exported(best)
    else:
        cites_own_ids = "id" in best and header_key(header_of.get("references", "")) != "referencedworks"
        record = _descriptions(best, given) | _links(best, cites_own_ids)
        if "id" in best:
            record["id"] = _identities(best["id"], record, header_of, columns)

    used = {place for found in places.values() for place in found}
    own = [
        (name, batch.column(place))
        for place, name in enumerate(headers)
        if name.strip() and (place not in used or header_key(name) in _ALSO_EXTRA)
    ]
    if "id" in best:  # an id that gave way is still the user's
        own.append((header_of["id"], pc.if_else(record["id"].is_null(), as_text(best["id"]), None)))
    record["extra"] = _extra(own, len(batch))
    return _events(record, too_long, first_position)


def _drop_long_texts(best: Fields, count: int) -> pa.Array:
    """Make text of the title and abstract, null where beyond the limit, and say in which rows that is."""
    too_long = pa.repeat(False, count)
    for column in best.keys() & _TEXT_COLUMNS:
        text = as_text(best[column])
        over = pc.greater(pc.binary_length(text), limits.TEXT_BYTES).fill_null(False)
        best[column] = pc.if_else(over, None, text) if over.true_count else text
        too_long = pc.or_(too_long, over)
    return too_long


def _as_exported(best: Fields) -> Fields:
    """Our own export was cleaned when it was first read, and must come back unchanged."""
    lists = [field.name for field in CONTENT if pa.types.is_list(field.type)]
    record = {name: as_lists(best[name], "; ") for name in lists}
    record |= {name: as_text(best[name]) for name in ("id", "pmid", "doi", "journal", "title", "abstract")}
    record["year"] = fields.years_of(best["year"])
    if "retracted" in best:
        record["retracted"] = fields.flags_of(best["retracted"])
    return record


def _descriptions(best: Fields, given: dict[str, list[pa.Array]]) -> Fields:
    readers = {
        "title": clean_texts,
        "abstract": clean_abstracts,
        "journal": fields.names_of,
        "authors": fields.authors_of,
        "languages": fields.terms_of,
        "publication_types": fields.terms_of,
        "retracted": fields.flags_of,
    }
    record = {name: read(best[name]) for name, read in readers.items() if name in best}
    years = [fields.years_of(column) for column in given.get("year", []) + given.get("date", [])]
    if "source" in best and "journal" not in best:
        record["journal"], cited_years = fields.split_sources(best["source"])
        years.append(cited_years)
    if years:
        record["year"] = pc.coalesce(*years)
    if "mesh" in best:
        record["mesh"] = united([fields.mesh_of(best["mesh"])])
    if "keywords" in best:
        record["keywords"] = united([fields.keywords_of(column) for column in given["keywords"]])
    if "publication_types" in best:
        types = as_text(record["publication_types"])
        retracted = pc.match_substring_regex(types, r"(?i)(?:^|; )retracted").fill_null(False)
        record["retracted"] = pc.or_(retracted, record.get("retracted", retracted).fill_null(False))
    return record


def _links(best: Fields, cites_own_ids: bool) -> Fields:
    record = {name: read(best[name]) for name, read in (("pmid", pmids_of), ("doi", dois_of)) if name in best}
    if "references" in best:
        record["references"] = references_of(best["references"], cites_own_ids)
    awards = [
        read(best[name]) for name, read in (("grants", grants_of), ("funding", funding_of)) if name in best
    ]
    if "awards" in best and "funders" in best:
        awards.append(paired_grants(best["awards"], best["funders"]))
    funders = [agencies for _, agencies in awards]
    if "funders" in best:
        funders.append(fields.terms_of(best["funders"]))
    if awards:
        record["grants"] = united([keys for keys, _ in awards])
    if funders:
        record["funders"] = united(funders)
    return record


def _identities(
    column: pa.Array, record: Fields, header_of: dict[str, str], columns: Mapping[str, str]
) -> pa.Array:
    """The `id` column, where it is the document's identity and not a row or accession number.

    It is certain where the user maps it, or cites by it. Otherwise a PMID outranks it. A DOI outranks it too
    if it is a short number or a URL, or if the text columns have a vendor's names.
    """
    ids = ids_of(column)
    mapped = {name for name in header_of if header_key(header_of[name]) == header_key(columns.get(name, ""))}
    if "id" in mapped or header_of.get("references") == "references":
        return ids
    absent = pa.nulls(len(ids), pa.string())
    outranked = pc.not_equal(record.get("pmid", absent), ids).fill_null(False)
    has_doi = record.get("doi", absent).is_valid()
    if all(header_key(header_of[name]) == name for name in (header_of.keys() & _TEXT_COLUMNS) - mapped):
        weak = pc.and_(has_doi, pc.match_substring_regex(ids, _ROW_NUMBER + "|^https?://"))
    else:
        weak = pc.or_(has_doi, pc.match_substring_regex(ids, r"^\d+$"))
    return pc.if_else(pc.or_(outranked, weak), None, ids)


def _extra(own: list[tuple[str, pa.Array]], count: int) -> pa.MapArray:
    """The filled cells of the user's own columns, as one map for each row."""
    rows, keys, values = [np.zeros(0, np.int64)], [pa.array([], pa.string())], [pa.array([], pa.string())]
    taken: set[str] = set()
    for name, column in own:
        if name == "extra" and pa.types.is_map(column.type):
            entries = column.cast(pa.list_(pa.struct([("key", pa.string()), ("value", pa.string())])))
            names, texts = entries.flatten().flatten()
            rows.append(row_numbers(list_offsets(entries)))
        else:
            name = name.strip()
            while name in taken:  # Spark refuses a map with one key twice
                name += f" ({len(taken) + 1})"
            taken.add(name)
            text = as_text(column)
            rows.append(np.flatnonzero(mask(text.is_valid())))
            names, texts = pa.repeat(name, len(rows[-1])), text.drop_null()
        keys.append(names)
        values.append(texts)
    all_rows = np.concatenate(rows)
    order = np.argsort(all_rows, kind="stable")
    by_row = lists_of(all_rows[order], pa.concat_arrays(keys).take(order), count)
    return pa.MapArray.from_arrays(by_row.offsets, by_row.values, pa.concat_arrays(values).take(order))


def _events(record: Fields, too_long: pa.Array, first_position: int) -> pa.RecordBatch:
    count = len(too_long)
    telling = pa.repeat(False, count)
    for name in record.keys() & {"pmid", "doi", "title", "abstract", "journal"}:
        telling = pc.or_(telling, record[name].is_valid())
    if "id" in record:  # "Total" below a table is no document
        telling = pc.or_(telling, pc.match_substring_regex(record["id"], r"\d").fill_null(False))
    for name in record.keys() & {"authors", "mesh"}:
        telling = pc.or_(telling, pc.greater(pc.list_value_length(record[name]), 0))
    over_limit = f"a title or abstract of more than {limits.TEXT_BYTES // limits.MB} MB"
    reasons = pc.if_else(too_long, over_limit, pc.if_else(telling, pa.scalar(None, pa.string()), _NOTHING))
    if reasons.null_count < count:
        kept = pa.array(np.arange(count), mask=mask(reasons.is_valid()))
        record = {name: column.take(kept) for name, column in record.items()}
    record |= {
        "position": pa.array(np.arange(count) + first_position),
        "event": pc.if_else(reasons.is_valid(), REJECT, RECORD),
        "reason": reasons,
    }
    arrays = [record.get(field.name, pa.nulls(count, field.type)) for field in EVENTS]
    return pa.RecordBatch.from_arrays(arrays, schema=EVENTS)
