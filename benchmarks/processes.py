"""Times a command as a new process, with the memory of its whole process tree, step by step."""

import re
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.store import Workspace

_SAMPLE_SECONDS = 0.5
_STEP_ENDED = re.compile(r"(\S.*?) +(\d+\.\d) s$")  # as litatlas prints it


@dataclass
class Cost:
    """Memory is resident gigabytes at the peak. A page that several processes share counts for each."""

    seconds: float = 0.0
    gigabytes: float = 0.0  # the whole tree
    driver: float = 0.0  # the first process, without mapped files
    task: float = 0.0  # the largest of the other Python processes, without mapped files
    steps: dict[str, Cost] = field(default_factory=dict)

    def cover(self, other: Cost) -> None:
        for peak in ("gigabytes", "driver", "task"):
            setattr(self, peak, max(getattr(self, peak), getattr(other, peak)))


def litatlas(*words: object) -> Cost:
    return measured([sys.executable, "-m", "litatlas", *words])


def require_documents(workspace: Path, documents: int) -> None:
    """A figure is void if the run has left records out."""
    found = len(Workspace(str(workspace)).published().table(DOCUMENTS))
    if found != documents:
        raise SystemExit(f"{workspace} has {found:,} documents, not {documents:,}.")


def measured(command: Sequence[object]) -> Cost:
    """The command's messages pass through. Each line of the form `name  1.5 s` among them ends a step."""
    whole, step, start = Cost(), Cost(), time.perf_counter()
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    ended = threading.Event()

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                whole.cover(now := _memory(process))
                step.cover(now)

    threading.Thread(target=sample, daemon=True).start()
    for line in process.stderr:
        print(line, end="", file=sys.stderr, flush=True)
        if found := _STEP_ENDED.match(line):
            step.seconds, whole.steps[found[1]] = float(found[2]), step
            step = Cost()
    status, whole.seconds = process.wait(), time.perf_counter() - start
    ended.set()
    if status:
        raise SystemExit(f"{command} ended with status {status}")
    return whole


def _memory(first: psutil.Process) -> Cost:
    now = Cost()
    for member in (first, *first.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = member.memory_info()
            own = (memory.rss - getattr(memory, "shared", 0)) / 1e9
            now.gigabytes += memory.rss / 1e9
            if member is first:
                now.driver = own
            elif member.name() != "java":
                now.task = max(now.task, own)
    return now
