"""From the inputs that a user names to the files that make the corpus."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from litatlas.errors import InputError
from litatlas.locations import is_remote

DELTA_LOG = "_delta_log"

# What operating systems, Office, Spark, browsers and NLM leave in a folder beside the data.
_CLUTTER = re.compile(
    r"^(\.|~\$|_SUCCESS$|_(temporary|committed|started|metadata|common_metadata)|__MACOSX$|Thumbs\.db$|desktop\.ini$"
    r"|README(\.(txt|md))?$)|\.(md5|crc|part|crdownload|tmp)$|_stats\.html$|:Zone\.Identifier$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class InputFile:
    path: str
    size: int
    modified: int
    md5: InputFile | None = None  # the checksum file beside it
    is_delta: bool = False  # a whole Delta table: size and time are those of its files together


def list_files(
    inputs: Sequence[str], workspace: str, list_remote: Callable[[str], Iterable[InputFile]]
) -> list[InputFile]:
    """Each file once, sorted by path. Whatever lies in the workspace is never taken for input by accident."""
    if not inputs:
        raise InputError("Name the input: a file, a folder or a glob.")
    files: dict[str, InputFile] = {}
    for location in inputs:
        listed = list_remote(location) if is_remote(location) else _list_local(location, workspace)
        found = _data_files(location, {file.path: file for file in listed}, workspace)
        if not found:
            exists = Path(location).is_dir()
            raise InputError(
                f"{location}: {'the folder has no input files' if exists else 'no such file or folder'}."
            )
        files |= {file.path: file for file in found}
    return [files[path] for path in sorted(files)]


def stamp(path: str | None) -> InputFile | None:
    """The state of a local file that a setting names, for a fingerprint."""
    if path is not None and not Path(path).is_file():
        raise InputError(f"{path}: no such file.")
    return None if path is None else _describe(path)


def _list_local(location: str, workspace: str) -> Iterator[InputFile]:
    # A name that exists is no pattern, even if it has brackets in it.
    matches = [location] if Path(location).exists() else glob.glob(location, recursive=True)  # noqa: PTH207
    for match in map(os.path.normpath, matches):
        yield from (_describe(path) for path in (match, f"{match}.md5") if Path(path).is_file())
        for folder, subfolders, names in os.walk(match, onerror=_unreadable, followlinks=True):
            subfolders[:] = [
                name for name in subfolders if not _CLUTTER.search(name) and f"{folder}/{name}" != workspace
            ]
            yield from (_describe(f"{folder}/{name}") for name in names if not name.startswith("."))


def _describe(path: str) -> InputFile:
    try:
        status = Path(path).stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    return InputFile(path, status.st_size, status.st_mtime_ns)


def _unreadable(error: OSError) -> None:
    if not isinstance(error, NotADirectoryError):
        raise InputError(f"{error.filename}: {error.strerror}.")


def _data_files(location: str, listed: dict[str, InputFile], workspace: str) -> list[InputFile]:
    """Drop clutter and workspaces, fold each Delta table into one entry, and pair checksums with their files."""
    marker = f"/manifest/{DELTA_LOG}/"
    workspaces = {workspace, *(path.partition(marker)[0] for path in listed if marker in path)}
    if location in workspaces:
        raise InputError(f"{location} is a workspace, and cannot be an input. Give each a folder of its own.")
    # What the user has spelt out is meant, even if it is hidden or lies in a workspace.
    shunned = tuple(f"{folder}/" for folder in workspaces if not location.startswith(f"{folder}/"))
    named = location.split("/")

    found: dict[str, InputFile] = {}
    tables = tuple({path.partition(f"/{DELTA_LOG}/")[0] + "/" for path in listed if f"/{DELTA_LOG}/" in path})
    for path, file in listed.items():
        if path.startswith(shunned) or any(
            _CLUTTER.search(part) for part in path.split("/") if part not in named
        ):
            continue
        if table := next((table[:-1] for table in tables if path.startswith(table)), None):
            size, modified = (found[table].size, found[table].modified) if table in found else (0, 0)
            found[table] = InputFile(table, size + file.size, max(modified, file.modified), is_delta=True)
        else:
            found[path] = replace(file, md5=listed.get(f"{path}.md5"))
    return list(found.values())
