"""The error that is the user's to fix."""

from collections.abc import Collection
from difflib import get_close_matches


class InputError(Exception):
    """A fault in the user's input, settings or set-up: shown as one message, with exit status 2."""


def unknown(kind: str, name: str, known: Collection[str]) -> InputError:
    """The error for a name that is none of a few choices."""
    return InputError(
        f"Unknown {kind} `{name}`. Did you mean `{nearest(name, known)}`? There are: {', '.join(known)}."
    )


def nearest(name: str, known: Collection[str]) -> str:
    return get_close_matches(name, known, n=1, cutoff=0)[0]
