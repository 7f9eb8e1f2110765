"""From candidates to labels: a few phrases that do not repeat each other and that set siblings apart."""

import re
import textwrap
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from litatlas.arrays import Array
from litatlas.methods.labels.candidates import leading
from litatlas.text.overlap import Phrase, phrase_of
from litatlas.text.terms import distinct

_PARTS = 3
_SPARE_PARTS = 2  # for a label that a sibling already has
_TERMS = 10
_LABEL_CHARACTERS = 80
_WEAKEST_PART = 0.02  # of the first part's score
_FULLER_PHRASE = 0.4  # of a lone word's score: a phrase around it that has this much takes its place


class Name(NamedTuple):
    label: str
    terms: list[str]


class _Part(NamedTuple):
    phrase: Phrase
    score: float


def name_groups(candidates: pa.Table, family: Array, titles: pa.ListArray) -> list[Name]:
    """Groups of one `family` are siblings, and never get the same label.

    A group whose papers share no phrase is named by the first of its `titles` that has words.
    """
    group, share = candidates["group"].to_numpy(), candidates["share"].to_numpy()
    score = candidates["score"].to_numpy() * _exclusivity(candidates, family[group], share) ** 0.5
    order = leading(group, score, len(score))
    texts, score = candidates["text"].take(order), score[order]
    bounds = np.searchsorted(group[order], np.arange(len(family) + 1))

    names = []
    taken: Counter[tuple[int, frozenset[str]]] = Counter()
    for siblings, own_titles, first, beyond in zip(family, titles, bounds[:-1], bounds[1:], strict=True):
        terms = texts[first:beyond].to_pylist()
        parts, spare = (
            _choose(terms, score[first:beyond].tolist()) if terms else ([_stand_in(own_titles)], [])
        )
        while spare and taken[siblings, _likeness(parts)]:
            parts.append(spare.pop(0))
        label = _sentence_case("; ".join(parts))
        taken[siblings, _likeness(parts)] += 1
        if (copy := taken[siblings, _likeness(parts)]) > 1:
            label += f" ({copy})"
        names.append(Name(label, terms[:_TERMS]))
    return names


def _exclusivity(candidates: pa.Table, family: Array, share: Array) -> Array:
    """A group's share of a phrase over the sum of its siblings' and its own."""
    phrases, phrase = distinct(candidates["phrase"])
    _, rivals = np.unique(family.astype(np.int64) * len(phrases) + phrase, return_inverse=True)
    by_share = np.argsort(share)  # a fixed order of adding, whichever task found each
    return share / np.bincount(rivals[by_share], share[by_share])[rivals]


def _choose(texts: list[str], scores: list[float]) -> tuple[list[str], list[str]]:
    """A label's parts, and the phrases that could be added to it."""
    parts: list[_Part] = []
    for text, score in zip(texts, scores, strict=True):
        phrase = phrase_of(text)
        repeated = [place for place, part in enumerate(parts) if phrase.repeats(part.phrase)]
        if not repeated:
            parts.append(_Part(phrase, score))
        elif len(repeated) == 1:
            earlier = parts[repeated[0]]
            if phrase.expands(earlier.phrase) and score >= _FULLER_PHRASE * earlier.score:
                parts[repeated[0]] = _Part(phrase, earlier.score)
            elif earlier.phrase.acronym and " " not in earlier.phrase.text:
                # The acronym now stands for these words too.
                parts[repeated[0]] = _Part(earlier.phrase.meaning(phrase), earlier.score)
        if len(parts) == _PARTS + _SPARE_PARTS:
            break
    texts = [part.phrase.text for part in parts]
    chosen = sum(
        len("; ".join(texts[:count])) <= _LABEL_CHARACTERS and part.score >= _WEAKEST_PART * scores[0]
        for count, part in enumerate(parts[:_PARTS], 1)
    )
    return texts[: max(chosen, 1)], texts[max(chosen, 1) :]


def _stand_in(titles: pa.ListScalar) -> str:
    shortened = (textwrap.shorten(title, _LABEL_CHARACTERS, placeholder="…") for title in titles.as_py())
    return next((title for title in shortened if title.removeprefix("…")), "Untitled papers")


def _likeness(parts: list[str]) -> frozenset[str]:
    return frozenset(part.lower().removesuffix("s") for part in parts)


def _sentence_case(label: str) -> str:
    """Words such as mRNA, p53 and β-catenin keep their small letter."""
    return label[0].upper() + label[1:] if re.match(r"[a-z]{2,}(?![A-Za-z\d])", label) else label
