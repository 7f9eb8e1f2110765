"""How documents are grouped."""

from pydantic import Field

from litatlas.settings.section import Section


class ClusterSettings(Section):
    size: int | None = Field(
        None,
        ge=2,
        description="The size of the cluster that the average document sits in, Σn²/Σn; by default "
        "26 for 300 documents, 77 for 60,000 and about 100 for two million.",
    )
    min_size: int = Field(
        25,
        ge=1,
        description="Smaller clusters join the neighbour that they are most tied to; "
        "no more than a fifth of `cluster.size` is used.",
    )
    edges: int = Field(
        15, ge=1, description="How many of a document's strongest neighbours tie it into the graph."
    )
    consensus_runs: int | None = Field(
        None,
        ge=0,
        description="How many Leiden runs `hybrid` takes a consensus of; by default 20, falling to 6 "
        "between 100,000 and 300,000 documents. 0 is quicker, and its clusters are less stable.",
    )
    task_edges: int = Field(
        40_000_000,
        ge=1000,
        description="The most edges, counted as documents times `cluster.edges`, that one task clusters; the "
        "default takes about 3 GB. A larger graph is coarsened and clustered by many tasks.",
    )
