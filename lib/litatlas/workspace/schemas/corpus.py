"""The tables of `ingest` and `tokenize`."""

import pyarrow as pa

from litatlas.sources import records
from litatlas.workspace.schemas.table import PER_DOCUMENT, Table

# Everything that each input file says. `file` names one state of a file; `id` is provisional until
# duplicates are matched, which starts from the hashes of the DOI and of the title's letters.
EVENTS = Table(
    "events",
    pa.schema(
        [
            ("file", pa.string()),
            ("source", pa.string()),
            *PER_DOCUMENT,
            ("doi_hash", pa.int64()),
            ("title_hash", pa.int64()),
            *records.EVENTS,
        ]
    ),
)

DOCUMENTS = Table(
    "documents",
    pa.schema(
        [
            *PER_DOCUMENT,
            ("id", pa.string()),
            *records.CONTENT,
            ("content_hash", pa.int64()),
            *records.ORIGIN,
            ("duplicates", records.DUPLICATES),
        ]
    ),
)

# One per field. Terms are sorted, and a term's number is its row.
VOCABULARY = Table(
    "vocabulary", pa.schema([("term", pa.string()), ("frequency", pa.int64()), ("occurrences", pa.int64())])
)

COUNTS = Table(
    "counts", pa.schema([*PER_DOCUMENT, ("terms", pa.list_(pa.int32())), ("counts", pa.list_(pa.int32()))])
)
