"""What a sample of the whole corpus says of each phrase: how common it is, and whether it takes a capital."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import row_numbers
from litatlas.methods.labels.tally import Groups, phrase_usage
from litatlas.text.passages import PASSAGES
from litatlas.text.phrases import Wording, find_phrases, phrase_keys
from litatlas.text.terms import distinct

# By passage. Headings capitalise every word, titles may, and running text only the first of a sentence.
_CAPITAL_VOTES = np.array([0.02, 0, 0.4])
# With such an ending, a word that only titles have is taken for a common one.
_COMMON_ENDING = r"(ing|[st]ion|ive|ic|al|ity|sis|ment|ology|[ae]nce|ness|ous|ine|ase)s?$"
_CAPITAL = re.compile(r"(?<![^\W_])[A-Z](?=[a-z]+\b)")  # not those of ErbB and Cas9


def fit_background(passages: pa.Table) -> pa.Table:
    """The phrases that two papers share: `phrase`, `share` (of papers) and `lower_case`."""
    wording, papers = find_phrases(passages), len(passages)
    usage = phrase_usage(wording, Groups(np.array([0, papers]), np.arange(papers)))

    capitalised = _capitalised(wording.spellings).to_numpy(zero_copy_only=False)
    upper = pc.utf8_is_upper(wording.spellings).to_numpy(zero_copy_only=False)
    passage = row_numbers(wording.offsets) % len(PASSAGES)
    votes = np.where(capitalised[wording.spelling], -_CAPITAL_VOTES[passage], ~upper[wording.spelling])
    common = pc.match_substring_regex(wording.spellings, _COMMON_ENDING).to_numpy(zero_copy_only=False)
    votes[(votes < 0) & common[wording.spelling] & (passage != PASSAGES.index("opening"))] = 1e-3
    balance = np.bincount(wording.starting[:, 0] + 1, votes, len(wording.phrases) + 1)[1:]
    columns = {
        "phrase": wording.phrases.take(usage["phrase"]),
        "share": (usage["papers"] / max(papers, 1)).astype(np.float32),
        "lower_case": balance[usage["phrase"]] >= 0,  # few of the words that only headings have are names
    }
    return pa.table(columns).sort_by("phrase")


def in_usual_case(wording: Wording, background: pa.Table) -> Wording:
    """Without the capitals that a word has only from a title or the start of a sentence."""
    common = background["phrase"].filter(background["lower_case"])
    capitalised = _capitalised(wording.spellings)
    words = wording.spellings.filter(capitalised)
    # Anti-Bacterial is known by its parts, and Charcot-Marie-Tooth is not.
    parts = pc.split_pattern(words, "-")
    unknown_part = pc.invert(pc.is_in(phrase_keys(parts.flatten()), common))
    needless = pc.is_in(phrase_keys(words), common).to_numpy(zero_copy_only=False)
    needless |= np.bincount(pc.list_parent_indices(parts).filter(unknown_part), minlength=len(words)) == 0
    usual = [
        _CAPITAL.sub(lambda letter: letter[0].lower(), word) if lower else word
        for word, lower in zip(words.to_pylist(), needless, strict=True)
    ]
    spellings = pc.replace_with_mask(wording.spellings, capitalised, pa.array(usual, pa.string()))
    spellings, renumbered = distinct(spellings)
    return wording._replace(spellings=spellings, spelling=renumbered[wording.spelling])


def _capitalised(words: pa.Array) -> pa.Array:
    return pc.match_substring_regex(words, r"(^|[-/])[A-Z][a-z]")
