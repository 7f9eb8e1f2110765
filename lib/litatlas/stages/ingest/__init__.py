"""Input files to documents: each file's events are kept, and the documents follow from all of them."""

from collections.abc import Sequence
from functools import partial

from litatlas.settings.tree import Settings
from litatlas.sources.files import InputFile, stamp
from litatlas.stages.ingest.documents import resolve_documents, update_documents
from litatlas.stages.ingest.files import read_files
from litatlas.stages.step import Step, digest
from litatlas.workspace.schemas.corpus import DOCUMENTS, EVENTS

_READERS_REVISION = 2


def steps(files: Sequence[InputFile], settings: Settings) -> list[Step]:
    ingest = settings.ingest
    states = {digest([file, ingest.columns, _READERS_REVISION]): file for file in files}
    rules = {"ingest": ingest, "lists": [stamp(ingest.ids), stamp(ingest.exclude_ids)]}
    return [
        Step("ingest/files", partial(read_files, states), [], [EVENTS], {"files": list(states)}),
        Step("ingest/documents", resolve_documents, [EVENTS], [DOCUMENTS], rules, update=update_documents),
    ]
