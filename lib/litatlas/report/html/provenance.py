"""The page's data on where the results come from: the files, the settings, and what changed since the last run."""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from operator import attrgetter
from typing import Any

import pyarrow.compute as pc
from pydantic_core import to_jsonable_python

from litatlas.locations import is_remote
from litatlas.report.html.groups import MappedGroups
from litatlas.report.html.results import LISTED_ROWS
from litatlas.report.pieces import rejects
from litatlas.settings.tree import Settings, setting_fields
from litatlas.workspace.manifest import FIT
from litatlas.workspace.schemas.atlas import LABELS
from litatlas.workspace.schemas.corpus import DOCUMENTS, EVENTS
from litatlas.workspace.schemas.results import CLUSTER_CHANGES, LEVELS
from litatlas.workspace.store import View


def corpus(view: View) -> dict[str, Any]:
    """Files are named from their common folder down, since a report is passed on to others."""
    files = sorted(view.summary(EVENTS).values(), key=lambda file: file["path"])
    paths = [file["path"] for file in files]
    folder = _common_folder(paths)
    counts = {name: count for name, count in view.summary(DOCUMENTS).items() if name != "state"}
    rejected = rejects(view)[:LISTED_ROWS].to_pylist() if counts["rejected"] else []
    return {
        **counts,
        "name": posixpath.basename(paths[0] if len(paths) == 1 else folder.rstrip("/")) or "Corpus",
        "file_rows": [{**file["counts"], "path": file["path"].removeprefix(folder)} for file in files],
        "reject_rows": [{**row, "source": row["source"].removeprefix(folder)} for row in rejected],
    }


def _common_folder(paths: list[str]) -> str:
    """With its last slash. Unlike `posixpath.commonpath`, it keeps a URI's two slashes and allows URIs beside paths."""
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len(set(names)) == 1, levels))


def shown_settings(settings: Settings) -> list[dict[str, Any]]:
    """Spark's are left out: they change no result, and may hold credentials."""
    defaults = Settings()
    return [
        {
            "key": key,
            "value": json.dumps(
                _base_names(to_jsonable_python(attrgetter(key)(settings))), ensure_ascii=False
            ),
            "changed": attrgetter(key)(settings) != attrgetter(key)(defaults),
            "description": info.description,
        }
        for key, info in setting_fields()
        if not key.startswith("spark.")
    ]


def shown_notes(notes: Iterable[str], paths: Iterable[str], settings: Settings) -> list[str]:
    """Each once, with paths cut to base names. Folders of `paths` and of settings may have spaces in them."""
    values = (attrgetter(key)(settings) for key, _ in setting_fields())
    named = [item for value in values for item in (value.values() if isinstance(value, dict) else [value])]
    known = {
        path[: slash.end()]
        for path in filter(_is_location, [*paths, *named])
        for slash in re.finditer(r"(?<=[^/:])/", path)
    }
    starts = [*map(re.escape, sorted(known, key=len, reverse=True)), r"/[^\s/]+/"]
    folders = re.compile(rf"(?<![^\s(`'\"])(?:{'|'.join(starts)})(?:[^\s/]+/(?=\S))*")
    return [folders.sub("", note) for note in dict.fromkeys(notes)]


def _is_location(value: Any) -> bool:
    return isinstance(value, str) and (value.startswith("/") or is_remote(value))


def _base_names(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _base_names(item) for key, item in value.items()}
    return posixpath.basename(value) if _is_location(value) else value


def changes(view: View, method: str | None, groups: MappedGroups | None) -> Mapping[str, Any] | None:
    """Since the run before the documents last changed. None for a first run."""
    fit = view.checkpoints[FIT]
    if (since := fit.summary.get("since_run")) is None:
        return None
    found: dict[str, Any] = {**fit.summary, "events": [], "sizes_before": None}
    if method is None or groups is None:
        return found
    if view.has(history := CLUSTER_CHANGES.of(method)):
        recent = (pc.field("run") > since) & (pc.field("level") == LEVELS[0])
        found["events"] = view.table(history).read(where=recent).to_pylist()
    for release in view.workspace.manifest.releases:
        before = View(view.workspace, release.checkpoints)
        if release.run == since and before.has(LABELS.of(method)):
            sizes = before.table(LABELS.of(method)).read(["level", "cluster", "size"])
            found["sizes_before"] = groups.aligned(sizes, "size")
    return found
