"""A stage's declaration: steps that say what they read, what they write and which settings they use."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from litatlas.methods.registry import Method
from litatlas.settings.tree import Settings
from litatlas.workspace.schemas.table import Table

if TYPE_CHECKING:
    from litatlas.stages.context import Context

Summary = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """What a run is to produce. Each stage's `steps(plan)` turns it into work."""

    settings: Settings
    methods: Sequence[Method]
    trends: bool
    notes: Sequence[str] = ()  # on what was asked for and cannot be done


@dataclass(frozen=True)
class Step:
    name: str  # the stage, or stage/part
    run: Callable[[Context], Summary]
    reads: Sequence[Table]
    writes: Sequence[Table]
    uses: Mapping[str, Any] = field(default_factory=dict)  # every setting that can change what it writes
    revision: int = 1  # raise it when a change to the code changes what it writes
    # Applies the last fit to the documents that changed, and returns what changes in the summary. A step
    # without it runs in full whenever its input changes.
    update: Callable[[Context], Summary] | None = None
    files: Sequence[str] = ()  # plain files that it writes in the workspace: if one is gone, it runs again


def keep(_: Context) -> Summary:
    """The update of a step that only fits: its tables stand until the next fit."""
    return {}


def digest(value: Any) -> str:
    """Of JSON values, settings and dataclasses."""
    return hashlib.sha256(json.dumps(to_jsonable_python(value), sort_keys=True).encode()).hexdigest()[:20]
