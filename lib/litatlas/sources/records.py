"""What every reader produces: a file's events, as Arrow batches of one schema."""

import pyarrow as pa

RECORD, DELETION, REJECT = "record", "deletion", "reject"
BATCH_ROWS = 4096

_TEXTS = pa.list_(pa.string())

# What a record says of an article. A missing value is null (never ""); a missing list is null or empty.
CONTENT = pa.schema(
    [
        ("year", pa.int32()),
        ("journal", pa.string()),
        ("title", pa.string()),
        ("abstract", pa.string()),
        ("doi", pa.string()),  # bare and lower-case: 10.1000/abc
        ("mesh", _TEXTS),  # every descriptor's name, without qualifiers
        ("grants", _TEXTS),  # grant keys, each once: HL060133 for NIH, else agency:number
        ("references", _TEXTS),  # the ids of cited documents: a PMID, doi:…, a vendor's id or the table's own
        ("authors", _TEXTS),
        ("keywords", _TEXTS),
        ("pmid", pa.string()),
        ("funders", _TEXTS),  # agencies, each once, also where they gave no grant number
        ("languages", _TEXTS),  # as published: eng, English
        ("publication_types", _TEXTS),  # as published: Journal Article, Review, JOUR
        ("retracted", pa.bool_()),
        ("extra", pa.map_(pa.string(), pa.string())),  # the user's own columns
    ]
)

EVENTS = pa.schema(
    [
        ("position", pa.int64()),  # the event's number in its file, from 1
        ("event", pa.string()),  # RECORD, DELETION (pmid and version only) or REJECT (reason only)
        ("reason", pa.string()),
        ("id", pa.string()),  # a table's own `id` column, if it has one
        ("version", pa.int32()),  # the PMID's version: set by PubMed XML, and by nothing else
        *CONTENT,
    ]
)

# Where a record was read, and the records that were merged into a document.
ORIGIN = (("source", pa.string()), ("position", pa.int64()))
DUPLICATES = pa.list_(pa.struct([*ORIGIN, ("reason", pa.string())]))
