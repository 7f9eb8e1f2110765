"""`litatlas demo`: the main job on a generated corpus that is kept inside the workspace."""

from pathlib import Path

from litatlas.demo.corpus import write_demo
from litatlas.errors import InputError
from litatlas.locations import is_remote
from litatlas.methods.registry import DEFAULT
from litatlas.running import Command
from litatlas.workspace.claim import claimed
from litatlas.workspace.store import Workspace

# The generator's subjects have about this many papers each.
_SETTINGS = ["cluster.size=70", "trends.themes=15"]
_METHODS = f"{DEFAULT},bm25_ta,tfidf_mesh"


def run_demo(location: str) -> None:
    if is_remote(location):
        raise InputError("The demo needs a local folder for its workspace.")
    workspace = Workspace(location)
    corpus = Path(workspace.root.uri, "generated-corpus")
    if any(Path(old).name != corpus.name for old in workspace.manifest.request.get("inputs", [])):
        raise InputError(f"{workspace.root.uri} holds another corpus. Give the demo a workspace of its own.")
    with claimed(workspace.root):
        if not corpus.exists():
            draft = corpus.with_name(".generating")
            write_demo(draft)
            draft.rename(corpus)
    print(f"The corpus in {corpus} is generated: none of its papers, journals or grants is real.", flush=True)
    Command("run", location, [str(corpus)], assignments=_SETTINGS, methods=_METHODS).execute()
