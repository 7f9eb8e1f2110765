"""All the sections of the settings together."""

from collections.abc import Iterator

from pydantic import Field
from pydantic.fields import FieldInfo

from litatlas.settings.cluster import ClusterSettings
from litatlas.settings.evaluate import EvaluateSettings
from litatlas.settings.ingest import IngestSettings
from litatlas.settings.lsa import LsaSettings
from litatlas.settings.nightly import NightlySettings
from litatlas.settings.report import ReportSettings
from litatlas.settings.section import Section
from litatlas.settings.similarity import SimilaritySettings
from litatlas.settings.som import SomSettings
from litatlas.settings.spark import SparkSettings
from litatlas.settings.tokenize import TokenizeSettings
from litatlas.settings.topics import TopicsSettings
from litatlas.settings.trends import TrendsSettings


class Settings(Section):
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds every random choice.")
    shard_size: int = Field(
        60_000, ge=1, description="The documents that one task holds, at most, on average."
    )
    ingest: IngestSettings = Field(default_factory=IngestSettings)
    tokenize: TokenizeSettings = Field(default_factory=TokenizeSettings)
    lsa: LsaSettings = Field(default_factory=LsaSettings)
    topics: TopicsSettings = Field(default_factory=TopicsSettings)
    som: SomSettings = Field(default_factory=SomSettings)
    similarity: SimilaritySettings = Field(default_factory=SimilaritySettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)
    trends: TrendsSettings = Field(default_factory=TrendsSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    nightly: NightlySettings = Field(default_factory=NightlySettings)
    spark: SparkSettings = Field(default_factory=SparkSettings)


def setting_fields(section: type[Section] = Settings, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every setting, by its dotted key."""
    for name, info in section.model_fields.items():
        if isinstance(info.annotation, type) and issubclass(info.annotation, Section):
            yield from setting_fields(info.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name, info
