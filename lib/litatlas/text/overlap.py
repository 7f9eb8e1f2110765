"""Whether two phrases say the same thing, so that a label needs only one of them."""

import re
from functools import lru_cache
from typing import NamedTuple

import Stemmer

_ROOT_LETTERS = 6  # stems that begin alike are one word: thrombosis, thrombotic
# MeSH's word beside the authors'.
_SYNONYMS = {"neopla": "cancer", "carcin": "cancer", "tumor": "cancer", "childr": "child", "childh": "child"}
_STEMMER = Stemmer.Stemmer("english")


class Phrase(NamedTuple):
    text: str
    roots: frozenset[str]
    acronym: str  # the letters, in lower case, of the first that it has

    def repeats(self, other: Phrase) -> bool:
        return not self.roots.isdisjoint(other.roots) or self._spells_out(other) or other._spells_out(self)

    def expands(self, other: Phrase) -> bool:
        """`other` is its acronym, or a lone word of it."""
        return " " not in other.text and (self._spells_out(other) or other.roots < self.roots)

    def meaning(self, other: Phrase) -> Phrase:
        return self._replace(roots=self.roots | other.roots)

    def _spells_out(self, other: Phrase) -> bool:
        """The acronym has these initials (CABG), or starts alike with all its letters here in order (HCC)."""
        if self.acronym or len(other.acronym) < 2:
            return False
        text, acronym = self.text.lower(), other.acronym
        initials, letters = "".join(re.findall(r"\b\w", text)), iter(text)
        if acronym in initials or (len(initials) > 1 and acronym.startswith(initials)):
            return True
        return acronym[0] == text[0] and all(letter in letters for letter in acronym)


@lru_cache(maxsize=1 << 16)
def phrase_of(text: str) -> Phrase:
    words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", text).lower())
    roots = frozenset(_root(word) for word in words if word not in ("of", "and") and not word.isdigit())
    acronyms = (word for word in text.split() if re.search(r"[A-Za-z][A-Z\d]", word))
    return Phrase(text, roots, re.sub(r"\W|s$", "", next(acronyms, "")).lower())


@lru_cache(maxsize=1 << 16)
def _root(word: str) -> str:
    # Haemolytic, oedema, tumour and optimisation meet their American spellings.
    american = re.sub(r"[ao]e(?=[a-z]{2})", "e", word).replace("our", "or").replace("isation", "ization")
    root = _STEMMER.stemWord(american)[:_ROOT_LETTERS]
    return _SYNONYMS.get(root, root)
