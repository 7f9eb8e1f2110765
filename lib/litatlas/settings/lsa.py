"""Settings of latent semantic analysis and of the search among its vectors."""

from typing import Literal

from pydantic import Field

from litatlas.settings.section import Section


class LsaSettings(Section):
    solver: Literal["krylov", "gha"] = Field(
        "krylov", description="Block Lanczos, or the paper's slower Generalized Hebbian Algorithm."
    )
    ta_dimensions: int | None = Field(
        None, ge=1, le=1000, description="Dimensions of `lsa_ta`; by default √N, from 2 to 100."
    )
    mesh_dimensions: int | None = Field(
        None, ge=1, le=1000, description="Dimensions of `lsa_mesh`; by default √N, from 2 to 200."
    )
    cosine: bool = Field(False, description="Compare documents by cosine and not by the plain dot product.")
    exact_up_to: int = Field(
        100_000,
        ge=0,
        description="The most documents that are searched exactly; more are searched to `lsa.recall`.",
    )
    recall: float = Field(
        0.98,
        ge=0.5,
        le=1,
        description="The least share of the true neighbours that is found in a larger corpus.",
    )
