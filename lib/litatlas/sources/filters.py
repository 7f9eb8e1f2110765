"""The `ingest` settings as rules. A document that fails several is counted under the first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pycountry

from litatlas.arrays import Array, Column, list_offsets, row_numbers
from litatlas.errors import InputError
from litatlas.settings.ingest import IngestSettings
from litatlas.sources.columns.cells import mask
from litatlas.sources.id_lists import read_ids
from litatlas.sources.identity import doi_ids


@dataclass(frozen=True)
class Filters:
    settings: IngestSettings
    ids: pa.Array | None
    excluded_ids: pa.Array | None

    @classmethod
    def load(cls, settings: IngestSettings) -> Self:
        """Read the id lists, on the driver."""
        for language in settings.languages:
            if _language_code(language) is None:
                raise InputError(f"ingest.languages: `{language}` is not a language's name or ISO 639 code.")
        lists = (read_ids(path) if path else None for path in (settings.ids, settings.exclude_ids))
        return cls(settings, *lists)

    def failures(self, documents: pa.Table) -> Array:
        """The name of the first rule that each document fails, or "" if it is kept."""
        failed = np.full(len(documents), "", object)
        for rule, passes in self._rules(documents):
            failed[~passes & (failed == "")] = rule
        return failed

    def _rules(self, documents: pa.Table) -> Iterator[tuple[str, Array]]:
        settings, types = self.settings, documents["publication_types"]
        yield "no text", _present(documents["title"]) | _present(documents["abstract"])
        yield "exclude_publication_types", ~_any_of(types, settings.exclude_publication_types, str.lower)
        if settings.publication_types:
            yield "publication_types", _any_of(types, settings.publication_types, str.lower)
        if settings.first_year is not None:
            yield "first_year", mask(pc.greater_equal(documents["year"], settings.first_year))
        if settings.last_year is not None:
            yield "last_year", mask(pc.less_equal(documents["year"], settings.last_year))
        if settings.languages:
            yield "languages", _any_of(documents["languages"], settings.languages, _language_code)
        for column in settings.require:
            yield f"require {column}", _present(documents[column])
        yield "min_mesh", np.diff(list_offsets(documents["mesh"])) >= settings.min_mesh
        yield "min_references", np.diff(list_offsets(documents["references"])) >= settings.min_references
        if settings.titles:
            yield "titles", _matches(documents["title"], settings.titles)
        if settings.exclude_titles:
            yield "exclude_titles", ~_matches(documents["title"], settings.exclude_titles)
        if self.ids is not None:
            yield "ids", _listed(documents, self.ids)
        if self.excluded_ids is not None:
            yield "exclude_ids", ~_listed(documents, self.excluded_ids)


def _present(column: Column) -> Array:
    return np.diff(list_offsets(column)) > 0 if pa.types.is_list(column.type) else mask(column.is_valid())


def _any_of(lists: Column, wanted: Sequence[str], normal_form: Callable[[str], str | None]) -> Array:
    values, forms = pc.list_flatten(lists), {normal_form(value) for value in wanted}
    spellings = [value for value in pc.unique(values).drop_null().to_pylist() if normal_form(value) in forms]
    rows = row_numbers(list_offsets(lists))[mask(pc.is_in(values, pa.array(spellings, pa.string())))]
    return np.bincount(rows, minlength=len(lists)) > 0


def _language_code(language: str) -> str | None:
    """MEDLINE writes German as `ger`, ISO 639-3 as `deu`, and exports as `de` or `German`."""
    for field in ("alpha_2", "bibliographic", "alpha_3", "name"):
        if found := pycountry.languages.get(**{field: language.partition("-")[0]}):
            return str(found.alpha_3)
    return None


def _matches(titles: Column, patterns: Sequence[str]) -> Array:
    return mask(
        pc.match_substring_regex(titles, "|".join(f"(?:{each})" for each in patterns), ignore_case=True)
    )


def _listed(documents: pa.Table, ids: pa.Array) -> Array:
    names = (documents["id"], documents["pmid"], doi_ids(documents["doi"]))
    return np.logical_or.reduce([mask(pc.is_in(name, ids)) for name in names])
