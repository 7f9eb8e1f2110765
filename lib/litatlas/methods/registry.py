"""The methods by name. A new sparse method is a weighting function and one line here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from litatlas.errors import unknown


@dataclass(frozen=True)
class Method:
    name: str
    field: str | None  # the counts that it starts from
    # A sparse method's function, by name, so that listing methods loads no kernels.
    weighting: str | None = None
    model: str | None = None  # the stage that fits its model
    evidence: frozenset[str] = frozenset({"text"})  # what feeds it: text, mesh, citations
    pruned: bool = False  # its candidates are picked by estimates, not by bounds
    edge_power: float = 1.0  # its scores are raised to this before clustering
    edges_by_strength: bool = False  # a document with only weak matches has little say in the graph
    consensus: bool = False  # its clusters are a consensus of several Leiden runs

    @property
    def has_neighbors(self) -> bool:
        return self.model != "som"

    def weigh(self) -> Any:
        return resolve_name(f"litatlas.methods.{self.weighting}")


_MESH = frozenset({"mesh"})

PAPER = (
    Method("tfidf_ta", "ta", "weights:tfidf"),
    Method("tfidf_mesh", "mesh", "weights:tfidf", evidence=_MESH),
    Method("bm25_ta", "ta", "weights:bm25_ta"),
    Method("bm25_mesh", "mesh", "weights:bm25_mesh", evidence=_MESH),
    Method("lsa_ta", "ta", model="lsa"),
    Method("lsa_mesh", "mesh", model="lsa", evidence=_MESH),
    Method("som_mesh", "mesh", model="som", evidence=_MESH),
    Method("topics_ta", "ta", model="topics"),
    Method("pmra", "pmra", "weights:pmra", evidence=frozenset({"text", "mesh"})),
)
HYBRID = Method(
    "hybrid",
    "hybrid",
    "hybrid:hybrid",
    evidence=frozenset({"text", "mesh", "citations"}),
    pruned=True,
    edge_power=4,
    edges_by_strength=True,
    consensus=True,
)
RANKED_LISTS = Method("pubmed", None, evidence=frozenset({"text", "mesh"}))

METHODS = {method.name: method for method in (HYBRID, *PAPER, RANKED_LISTS)}
SETS = {"paper": PAPER, "all": (HYBRID, *PAPER)}
DEFAULT = HYBRID.name


def methods_named(names: Sequence[str]) -> list[Method]:
    """Each once, in the order given, with the sets spelt out."""
    for name in names:
        if name not in METHODS and name not in SETS:
            raise unknown("method", name, [*METHODS, *SETS])
    return list(dict.fromkeys(method for name in names for method in SETS.get(name) or [METHODS[name]]))
