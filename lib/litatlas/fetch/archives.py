"""Mirrors NLM's baseline and update files, each checked against its `.md5`."""

from functools import partial
from pathlib import Path

from litatlas.errors import InputError
from litatlas.fetch.client import BadResponse, Client
from litatlas.fetch.folder import (
    ARCHIVE,
    Fetched,
    Progress,
    no_progress,
    partial_path,
    prepare_folder,
    written_whole,
)
from litatlas.sources.checksums import expected_md5, verify_md5

ARCHIVES_URL = "https://ftp.ncbi.nlm.nih.gov/pubmed"


def fetch_baseline(folder: Path, progress: Progress = no_progress) -> Fetched:
    """This year's snapshot of all PubMed."""
    return _mirror("baseline", folder, progress)


def fetch_updates(folder: Path, progress: Progress = no_progress) -> Fetched:
    """The daily files that have amended the baseline since."""
    return _mirror("updatefiles", folder, progress)


def _mirror(directory: str, folder: Path, progress: Progress) -> Fetched:
    notes = prepare_folder(folder, ARCHIVE.fullmatch)
    with Client("LITATLAS_ARCHIVES_URL", ARCHIVES_URL) as client:
        names = client.retried(f"the list of {directory}/", partial(_listing, client, directory))
        downloaded = 0
        for done, name in enumerate(names):
            progress("Fetching files", done, len(names))
            downloaded += client.retried(name, partial(_refresh, client, directory, folder / name))
        progress("Fetching files", len(names), len(names))
    summary = f"Downloaded {downloaded:,} file(s) into {folder}; {len(names) - downloaded:,} were up to date."
    return Fetched([folder / name for name in names], summary, notes + _notes_on_series(folder))


def _listing(client: Client, directory: str) -> list[str]:
    """The newest year's files, in order. Between a new baseline and its first update there are none."""
    page = client.get(f"{directory}/").text
    files = list(ARCHIVE.finditer(page))
    if not files and (directory == "baseline" or "Index of" not in page):
        raise BadResponse("the page lists no PubMed files")
    newest = max((file["year"] for file in files), default=None)
    return sorted({file[0] for file in files if file["year"] == newest})


def _refresh(client: Client, directory: str, path: Path) -> bool:
    """Bring a file and its checksum up to date. Returns whether it had to be downloaded."""
    md5_text = client.get(f"{directory}/{path.name}.md5").text
    try:
        expected_md5(path.name, md5_text)
    except InputError:
        raise BadResponse("its .md5 file holds no checksum") from None

    is_stale = not _matches(path, md5_text)
    if is_stale:
        part = partial_path(path)
        _download(client, f"{directory}/{path.name}", part)
        if not _matches(part, md5_text):
            part.unlink()
            raise BadResponse("the download does not match its MD5 checksum")
        part.replace(path)
    # Left alone when right, so that an unchanged folder keeps its modification times.
    md5_path = path.with_name(f"{path.name}.md5")
    if not md5_path.exists() or md5_path.read_bytes() != md5_text.encode():
        with written_whole(md5_path) as file:
            file.write(md5_text.encode())
    return is_stale


def _download(client: Client, remote: str, part: Path) -> None:
    """Continue a partial file. A server that ignores the range sends everything, with status 200."""
    with client.get(remote, part.stat().st_size if part.exists() else 0) as response:
        if response.status_code == 416:
            return
        with part.open("ab" if response.status_code == 206 else "wb") as file:
            # The checksum is of the bytes as sent, also where a server calls gzip their encoding.
            file.writelines(response.raw.stream(1 << 20, decode_content=False))


def _matches(path: Path, md5_text: str) -> bool:
    try:
        with path.open("rb") as file:
            verify_md5(path.name, file, md5_text)
    except FileNotFoundError, InputError:
        return False
    return True


def _notes_on_series(folder: Path) -> list[str]:
    files = [file for path in folder.iterdir() if (file := ARCHIVE.fullmatch(path.name))]
    if not files:
        return []
    newest = max(file["year"] for file in files)
    numbers = {int(file["number"]) for file in files if file["year"] == newest}
    notes = []
    if gaps := sorted(set(range(1, max(numbers))) - numbers):
        notes.append(
            f"{folder} lacks {len(gaps):,} earlier file(s) of 20{newest}, from number {gaps[0]}. "
            "All of PubMed is the baseline (--baseline) and its updates (--updates)."
        )
    if older := len(files) - len(numbers):
        notes.append(
            f"{folder} also holds {older:,} file(s) from before 20{newest}. A run sets them aside once the "
            f"20{newest} baseline is complete, and they can then be deleted."
        )
    return notes
