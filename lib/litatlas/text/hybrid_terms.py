"""The terms of the `hybrid` method: words, phrases, title words, headings and cited papers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Column, list_offsets
from litatlas.settings.tokenize import TokenizeSettings
from litatlas.text.counting import count_mesh, least_frequency
from litatlas.text.kinds import CITES_PREFIX, MESH_PREFIX, TITLE_PREFIX
from litatlas.text.stop_lists import content_words
from litatlas.text.terms import BREAK, TermCounts, Tokens, distinct, side_by_side
from litatlas.text.tokens import tokenize

_DOCUMENTS_PER_LEAST_DF = 200_000


def least_hybrid_frequency(documents: int, settings: TokenizeSettings) -> int:
    """Phrases and cited papers grow almost in step with the corpus; a rising floor bounds the vocabulary."""
    return max(least_frequency(documents, settings), documents // _DOCUMENTS_PER_LEAST_DF)


def count_hybrid(documents: pa.Table, settings: TokenizeSettings) -> TermCounts:
    """Words are not stemmed: the form that authors choose is itself a sign of their speciality."""
    text = _content(settings, documents["title"], documents["abstract"], _joined(documents["keywords"]))
    title = _content(settings, documents["title"])
    return side_by_side(
        [
            text.counted(),
            _count_phrases(text),
            title.counted(_prefixed(TITLE_PREFIX, title.terms)),
            count_mesh(documents, settings, MESH_PREFIX),
            _count_citations(documents),
        ]
    )


def _content(settings: TokenizeSettings, *columns: Column) -> Tokens:
    tokens = tokenize(*columns)
    return tokens.renamed(content_words(tokens.terms, settings.stop_words))


def _joined(lists: Column) -> Column:
    """With a full stop between the entries, so that no phrase runs from one to the next."""
    return pc.binary_join(lists.cast(pa.list_(pa.string())), ".")


def _prefixed(prefix: str, terms: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(prefix, terms, "")


def _count_phrases(text: Tokens) -> TermCounts:
    """Each two words in a row. A document ends with a break, so no pair spans two documents."""
    starts = np.flatnonzero((text.ids[:-1] != BREAK) & (text.ids[1:] != BREAK))
    pairs = pa.array(text.ids[starts].astype(np.int64) * len(text.terms) + text.ids[starts + 1])
    encoded = pairs.dictionary_encode()
    first, second = np.divmod(encoded.dictionary.to_numpy(), len(text.terms))
    phrases = pc.binary_join_element_wise(text.terms.take(first), text.terms.take(second), " ")
    return Tokens(phrases, encoded.indices.to_numpy(), np.searchsorted(starts, text.offsets)).counted()


def _count_citations(documents: pa.Table) -> TermCounts:
    """A document cites its references and itself, so direct and shared citations are one kind of term."""
    references = documents["references"].cast(pa.list_(pa.string()))
    ids = pa.chunked_array([pc.list_flatten(references).combine_chunks(), documents["id"].combine_chunks()])
    terms, numbers = distinct(ids)
    offsets = list_offsets(references)
    cited = np.insert(numbers[: offsets[-1]], offsets[1:], numbers[offsets[-1] :])
    counts = Tokens(terms, cited, offsets + np.arange(len(offsets))).counted()
    counts.matrix.data[:] = 1
    return TermCounts(_prefixed(CITES_PREFIX, counts.terms), counts.matrix)
