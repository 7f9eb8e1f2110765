import math
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litatlas.methods.labels.background import fit_background
from litatlas.methods.labels.candidates import distinctiveness, find_candidates
from litatlas.methods.labels.growth import first_recent_year, growth_of
from litatlas.methods.labels.naming import name_groups
from litatlas.methods.labels.tally import Groups, phrase_usage
from litatlas.text.passages import PASSAGES
from litatlas.text.phrases import find_phrases

ELSEWHERE = [
    (f"A study of topic{n} in patients", "", f"The expression of topic{n} is unknown.") for n in range(60)
]


def passages(papers):
    rows = [paper if isinstance(paper, tuple) else (paper, "", "") for paper in papers]
    return pa.table([pa.array([row[n] for row in rows], pa.string()) for n in range(3)], list(PASSAGES))


def candidates_of(*groups):
    papers = [paper for group in groups for paper in group]
    members = Groups(np.cumsum([0, *map(len, groups)]), np.arange(len(papers)))
    return find_candidates(passages(papers), members, fit_background(passages(papers + ELSEWHERE)))


def labels_of(*groups):
    titles = pa.array([["", "stand-in"]] * len(groups))
    names = name_groups(candidates_of(*groups).phrases, np.zeros(len(groups), int), titles)
    return [name.label for name in names]


words = st.lists(st.sampled_from(["gene", "liver", "rat", "the"]), max_size=4).map(" ".join)


@given(st.lists(st.tuples(words, words, words), min_size=1, max_size=6))
def test_usage_agrees_with_a_plain_count_in_overlapping_groups(papers):
    groups = [list(range(len(papers))), list(range(0, len(papers), 2))]
    wording = find_phrases(passages(papers))
    usage = phrase_usage(wording, Groups(np.cumsum([0, *map(len, groups)]), np.concatenate(groups)))
    phrases = wording.phrases.to_pylist()
    counts, weights = Counter(), Counter()
    for group, members in enumerate(groups):
        for phrase in set(phrases) - {"", "the"}:
            for member in members:
                having = [
                    w for text, w in zip(papers[member], (1, 0.45, 0.35), strict=True) if phrase in text
                ]
                counts[group, phrase] += bool(having)
                weights[group, phrase] += max(having, default=0)
    found = {(entry["group"], phrases[entry["phrase"]]): entry for entry in usage}
    assert {key: entry["papers"] for key, entry in found.items()} == {
        key: n for key, n in counts.items() if n > 1
    }
    for (group, phrase), entry in found.items():
        assert entry["weight"] == pytest.approx(weights[group, phrase])
        assert usage[entry["head"]] == found[group, " ".join(phrase.split()[:-1]) or phrase]
        assert usage[entry["tail"]] == found[group, " ".join(phrase.split()[1:]) or phrase]


def test_distinctiveness_by_hand():
    # 5 of 10 titles, against 1% of the corpus; and a phrase that the whole corpus has.
    found = distinctiveness(np.array([5, 10]), np.array([5.0, 10.0]), np.array([10, 10]), np.array([0.01, 1]))
    assert found == pytest.approx([0.4**1.25 * math.log(25), 0.9**1.25 / 20])


def test_a_label_has_whole_phrases_in_their_usual_case_and_no_filler():
    papers = [
        (
            f"A Study of mRNA Vaccines for Small Cell Lung Cancer in Patients {n}00",
            "",
            "We gave mRNA vaccines for small cell lung cancer.",
        )
        for n in range(1, 6)
    ]
    [label] = labels_of(papers)
    assert set(label.replace("Small", "small").split("; ")) == {"mRNA vaccines", "small cell lung cancer"}


@pytest.mark.parametrize(
    "phrase", ["Quality of life", "Type 2 diabetes", "Vitamin D", "Head and neck cancer"]
)
def test_fixed_phrases_keep_their_small_words(phrase):
    assert labels_of([f"{phrase} in place{n}" for n in range(5)]) == [phrase]


def test_an_acronym_or_a_heading_does_not_repeat_the_phrase():
    paper = (
        "Alzheimer's disease (AD) with tau",
        "Alzheimer Disease",
        "In Alzheimer's disease (AD), tau is key.",
    )
    assert labels_of([paper] * 4) == ["Alzheimer's disease; tau"]


def test_headings_alone_make_a_label():
    assert labels_of([("", "Sickle Cell Anemia", "")] * 3) == ["Sickle cell anemia"]


def test_a_heading_keeps_only_the_capitals_that_other_text_or_the_word_itself_calls_for():
    paper = ("", "Adoptive Immunotherapy ; Cortical Lewy Bodies ; Soluble ErbB", "")
    [label, _] = labels_of([paper] * 3, [("", "", "We saw Lewy.")])
    assert set(label.split("; ")) == {"Cortical Lewy bodies", "adoptive immunotherapy", "soluble ErbB"}


def test_siblings_lead_with_what_sets_them_apart():
    own = ("ozone", "steroids", "pollen", "exercise")
    texts = [text for word in own for text in ("asthma", word)]
    columns = {"group": np.repeat(range(4), 2), "share": [0.9, 0.4] * 4, "score": [1.5, 1.0] * 4}
    found = pa.table({"phrase": texts, "text": texts, **columns})
    as_siblings, as_strangers = (
        [name.terms for name in name_groups(found, family, pa.array([[""]] * 4))]
        for family in (np.zeros(4, int), np.arange(4))
    )
    assert as_siblings == [[word, "asthma"] for word in own]
    assert as_strangers == [["asthma", word] for word in own]


def test_no_two_siblings_are_alike():
    rich = ["liver, kidney, heart, lung"] * 3
    assert labels_of(rich, rich, ["spleen"] * 2, ["spleen"] * 2) == [
        "Liver; kidney; heart",
        "Liver; kidney; heart; lung",
        "Spleen",
        "Spleen (2)",
    ]


def test_the_typical_paper_has_the_telling_phrases_in_its_title():
    papers = ["Gout", ("Notes", "", "gout with urate"), "Gout with urate", "Unrelated"]
    assert np.argsort(-candidates_of(papers).typicality)[[0, -1]].tolist() == [2, 3]


def test_papers_with_no_words():
    assert labels_of(["", "the"], [""]) == ["Stand-in", "Stand-in (2)"]


def test_the_recent_years_hold_about_a_third():
    years = np.array([1900, 2018, 2019, 2020, 2021])
    assert first_recent_year(years, np.array([1, 30, 35, 30, 4])) == 2020
    assert first_recent_year(years[:1], np.array([9])) is None


def test_growth_by_hand():
    ratio, trend = growth_of(np.array([60, 25, 4, 0, 0]), np.array([30, 75, 0, 90, 0]), 0.25)
    assert ratio[:4] == pytest.approx([246 / 46, 1, 22 / 6, 6 / 126])
    assert np.isnan(ratio[4])
    assert trend[[0, 1, 3]].tolist() == ["growing", "steady", "fading"]


def test_chance_seldom_makes_a_trend():
    sizes = np.random.default_rng(0).integers(3, 200, 5000)
    recent = np.random.default_rng(1).binomial(sizes, 0.3)
    assert np.mean(growth_of(recent, sizes - recent, 0.3).trend != "steady") < 0.01
