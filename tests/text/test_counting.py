import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litatlas.settings.tokenize import TokenizeSettings
from litatlas.sources.records import CONTENT
from litatlas.text.counting import count_mesh, count_pmra, count_ta, least_frequency
from litatlas.text.stemming import light_stems, snowball_stems
from litatlas.text.stop_lists import english_words, generic_words
from litatlas.text.terms import side_by_side
from litatlas.text.tokens import tokenize

DEFAULTS = TokenizeSettings()


def table(*documents):
    return pa.Table.from_pylist(list(documents), schema=CONTENT)


def rows(counts):
    terms, matrix = counts.terms.to_pylist(), counts.matrix
    assert len(set(terms)) == len(terms)
    assert matrix.dtype == matrix.indices.dtype == np.int32
    assert matrix.nnz == np.count_nonzero(matrix.toarray())
    return [{terms[i]: row[i] for i in np.flatnonzero(row)} for row in matrix.toarray()]


def test_ta_drops_stop_words_and_numbers_and_does_not_stem():
    documents = table({"title": "The p53 cells", "abstract": "In 2019, a cell had P53 and ٣ cells."}, {})
    assert rows(count_ta(documents, DEFAULTS)) == [{"p53": 2, "cells": 2, "cell": 1}, {}]


def test_own_stop_words_are_read_as_text_is():
    settings = TokenizeSettings(stop_words=["CAFE\u0301", "covid-19"])
    assert rows(count_ta(table({"title": "Café COVID-19 in Paris"}), settings)) == [{"paris": 1}]


def test_mesh_drops_check_tags_and_places_and_counts_a_heading_once():
    headings = [
        "Humans",
        "MALE",
        "Aged, 80 and over",
        "Ontario",
        "Liver",
        "Liver ",
        "Mice, Nude",
        "Brain",
        None,
        "",
    ]
    counts = count_mesh(table({"mesh": headings}, {}, {"mesh": []}), TokenizeSettings(stop_mesh=["brain"]))
    assert rows(counts) == [{"Liver": 1, "Mice, Nude": 1}, {}, {}]


def test_pmra_doubles_the_title_stems_and_adds_headings():
    documents = table({"title": "Liver cells", "abstract": "This cell has livers", "mesh": ["Liver", "Rats"]})
    assert rows(count_pmra(documents, DEFAULTS)) == [{"liver": 3, "cell": 3, "mesh:Liver": 1}]


@pytest.mark.parametrize("count", [count_ta, count_mesh, count_pmra])
@pytest.mark.parametrize("size", [0, 2])
def test_nothing_to_count(count, size):
    assert count(table(*[{}] * size), DEFAULTS).matrix.shape == (size, 0)


@given(st.lists(st.lists(st.sampled_from(["the", "Gene", "gene", "12", "x1", "été", "-", ". "])), max_size=6))
def test_ta_equals_a_counter(documents):
    texts = [" ".join(words) for words in documents]
    expected = [
        Counter(w for w in re.findall(r"\w+", text.lower()) if w not in english_words() and not w.isdigit())
        for text in texts
    ]
    assert rows(count_ta(table(*({"abstract": text} for text in texts)), DEFAULTS)) == expected


def test_renaming_merges_and_drops_alike_before_and_while_counting():
    tokens = tokenize(pa.array(["a b b c", "c"]))
    names = pa.array([{"a": "x", "b": "x"}.get(term) for term in tokens.terms.to_pylist()])
    for counts in (tokens.counted(names), tokens.renamed(names).counted()):
        assert rows(counts) == [{"x": 3}, {}]


def test_counts_go_onto_a_vocabulary_sorted():
    matrix = tokenize(pa.array(["c a c b", "b"])).counted().onto(pa.array(["a", "absent", "c"]))
    assert (matrix.indices.tolist(), matrix.data.tolist(), matrix.shape) == ([0, 2], [1, 2], (2, 3))


def test_counts_stand_side_by_side():
    parts = [tokenize(pa.array(texts)).counted() for texts in (["a b", ""], ["c d d", "c"])]
    assert rows(side_by_side(parts)) == [{"a": 1, "b": 1, "c": 1, "d": 2}, {"c": 1}]


def test_the_floor_eases_on_small_corpora_unless_set():
    assert [least_frequency(n, DEFAULTS) for n in (1, 30, 300, 999, 1000, 10**6)] == [1, 2, 3, 3, 4, 4]
    assert least_frequency(30, TokenizeSettings(min_df=7)) == 7


def test_light_stems_undo_plurals_only():
    plurals = pa.array(["therapies", "classes", "complexes", "approaches", "headaches", "genes", "cells"])
    assert light_stems(plurals).to_pylist() == [
        "therapy",
        "class",
        "complex",
        "approach",
        "headache",
        "gene",
        "cell",
    ]
    others = pa.array(["virus", "analysis", "stress", "gas", "binding", None])
    assert light_stems(others) == others


def test_snowball_stems_keep_nulls():
    assert snowball_stems(pa.array(["estimators", None, "estimation"])).to_pylist() == [
        "estim",
        None,
        "estim",
    ]


def test_every_listed_word_is_one_token():
    words = sorted(english_words() | generic_words())
    assert tokenize(pa.array(words)).terms.to_pylist() == words
