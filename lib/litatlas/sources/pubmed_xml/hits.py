"""A grammar of the XML paths to read, and what a scan finds under it, as columns."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array
from litatlas.sources.columns.cells import mask
from litatlas.sources.pubmed_xml.scanner import SKIPPED, Edges


class Grammar:
    """States by name. Each maps a child's tag, an `@attribute` or `*` (any other child) to the next state.

    Reading starts in "document". A state that names no child elements is read as text.
    """

    def __init__(self, rules: Mapping[str, Mapping[str, str]]) -> None:
        self.rules = rules
        targets = [target for rule in rules.values() for target in rule.values()]
        states = list(dict.fromkeys(["skipped", "document", *targets]))
        self.numbers = {state: number for number, state in enumerate(states)}
        groups: list[dict[str, int]] = []
        for state in states:
            rule = {name: self.numbers[target] for name, target in rules.get(state, {}).items()}
            groups.append({name: target for name, target in rule.items() if name[0] != "@"})
            groups.append({name[1:]: target for name, target in rule.items() if name[0] == "@"})
        names = [name.encode() for group in groups for name in group]
        self.edges = Edges(
            first=np.cumsum([0, *map(len, groups)]),
            names=np.array(names).view(np.uint8).reshape(len(names), -1),
            lengths=np.array([len(name) for name in names]),
            target=np.array([target for group in groups for target in group.values()]),
            otherwise=np.array([group.get("*", SKIPPED) for group in groups]),
            has_text=np.array([not children for children in groups[::2]]),
        )


class Hits:
    """The elements and attributes found in a run of whole records. A place is a hit's number."""

    def __init__(self, grammar: Grammar, states: Array, rows: Array, texts: pa.Array) -> None:
        """Hit h is in `states[h]`, and reads `texts[rows[h]]`."""
        self._numbers, self._states, self._rows, self._texts = grammar.numbers, states, rows, texts

    def places(self, *states: str) -> Array:
        return np.flatnonzero(np.logical_or.reduce([self._states == self._numbers[name] for name in states]))

    def are(self, places: Array, state: str) -> Array:
        return self._states[places] == self._numbers[state]

    def text(self, places: Array) -> pa.Array:
        """Trimmed, and null where empty."""
        texts = pc.utf8_trim_whitespace(self._texts.take(self._rows[places]))
        has_text = pc.not_equal(texts, "")
        return where(has_text, texts) if has_text.false_count else texts

    def attribute(self, places: Array, state: str, default: str) -> pa.Array:
        found = self.places(state)
        return first_of_each(np.searchsorted(places, found), self.text(found), len(places)).fill_null(default)

    def child(self, places: Array, state: str) -> pa.Array:
        """The first text of a state inside each of `places`, which must be all that can hold one."""
        found = self.places(state)
        return first_of_each(owners(places, found), self.text(found), len(places))


def owners(parents: Array, places: Array) -> Array:
    """For each place, which of the parents it lies in: the last one that starts at or before it."""
    return np.searchsorted(parents, places, side="right") - 1


def first_of_each(rows: Array, values: pa.Array, count: int) -> pa.Array:
    """For each of `count` rows, its first value that is not null. `rows` is sorted."""
    valid = np.flatnonzero(mask(values.is_valid()))
    firsts = valid[np.diff(rows[valid], prepend=-1) > 0]
    chosen = np.full(count, -1)
    chosen[rows[firsts]] = firsts
    return values.take(pa.array(chosen, mask=chosen < 0))


def where(condition: Array | pa.Array, values: pa.Array) -> pa.Array:
    """The values, and null where the condition does not hold."""
    return pc.if_else(condition, values, pa.scalar(None, values.type))
