"""The term counts of a batch of documents, for each field. The floor on df is applied later, corpus-wide."""

import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import list_offsets
from litatlas.settings.tokenize import TokenizeSettings
from litatlas.text.kinds import MESH_PREFIX
from litatlas.text.stemming import light_stems
from litatlas.text.stop_lists import content_headings, content_words
from litatlas.text.terms import TermCounts, Tokens, distinct, side_by_side
from litatlas.text.tokens import tokenize


def least_frequency(documents: int, settings: TokenizeSettings) -> int:
    """The least df that a term needs. In a small corpus, two papers that share a word are worth linking."""
    if settings.min_df is not None:
        return settings.min_df
    return 1 + sum(documents >= size for size in (10, 300, 1000))


def count_ta(documents: pa.Table, settings: TokenizeSettings) -> TermCounts:
    """The words of title and abstract, without stop words and numbers."""
    tokens = tokenize(documents["title"], documents["abstract"])
    return tokens.counted(content_words(tokens.terms, settings.stop_words))


def count_mesh(documents: pa.Table, settings: TokenizeSettings, prefix: str = "") -> TermCounts:
    """Each heading once, spelt as published after `prefix`, without check tags and places."""
    column = documents["mesh"].cast(pa.list_(pa.string()))
    tokens = Tokens(*distinct(pc.list_flatten(column)), list_offsets(column))
    headings = content_headings(pc.utf8_trim_whitespace(tokens.terms), settings.stop_mesh)
    counts = tokens.counted(pc.binary_join_element_wise(prefix, headings, ""))
    counts.matrix.data[:] = 1
    return counts


def count_pmra(documents: pa.Table, settings: TokenizeSettings) -> TermCounts:
    """Lightly stemmed words, those of the title twice, and the headings."""
    tokens = tokenize(documents["title"], documents["title"], documents["abstract"])
    words = tokens.counted(light_stems(content_words(tokens.terms, settings.stop_words)))
    return side_by_side([words, count_mesh(documents, settings, MESH_PREFIX)])
