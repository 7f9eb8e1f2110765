"""Scores each method's clusters, and compares the methods on the same bootstrap resamples."""

from functools import partial
from itertools import permutations

import numpy as np
import pyarrow as pa

from litatlas.methods.quality.bootstrap import interval, resamples
from litatlas.stages.context import Context
from litatlas.stages.evaluate.baseline import sample_baseline
from litatlas.stages.evaluate.citations import measure_citations
from litatlas.stages.evaluate.funding import measure_funding
from litatlas.stages.evaluate.solution import Solution
from litatlas.stages.evaluate.text import measure_text
from litatlas.stages.step import Plan, Step, Summary, keep
from litatlas.workspace.schemas.corpus import COUNTS, DOCUMENTS
from litatlas.workspace.schemas.results import (
    CLUSTERS,
    COMPARISONS,
    CURVES,
    METRICS,
    RANDOM_DIVERGENCE,
    SCORES,
)

_EVIDENCE = {"coherence": "text", "citations_within": "citations"}


def steps(plan: Plan) -> list[Step]:
    settings, seed = plan.settings.evaluate, plan.settings.seed
    if not plan.methods:
        return []
    evidence = {method.name: sorted(method.evidence) for method in plan.methods}
    evidence |= {name: [] for name in settings.clusterings}
    text = COUNTS.of("ta")
    solutions = [CLUSTERS.of(name) for name in evidence] if settings.random_clusters else []
    sampling = {"clusters": settings.random_clusters, "seed": seed}
    uses = {"evaluate": settings.model_dump(exclude={"clusterings"}), "seed": seed}
    return [
        Step(
            "evaluate/random clusters",
            sample_baseline,
            [text, *solutions],
            [RANDOM_DIVERGENCE],
            sampling,
            update=keep,
        ),
        *(
            Step(
                f"evaluate/{name}",
                partial(_score, name),
                [DOCUMENTS, text, RANDOM_DIVERGENCE, CLUSTERS.of(name)],
                [SCORES.of(name), CURVES.of(name)],
                uses,
                revision=2,
            )
            for name in evidence
        ),
        Step(
            "evaluate",
            partial(_compare, evidence),
            [SCORES.of(name) for name in evidence],
            [METRICS, COMPARISONS],
        ),
    ]


def _score(name: str, context: Context) -> Summary:
    solution = Solution.of(context, name)
    weights = resamples(context.settings.evaluate.replicates, context.settings.seed)
    found = [
        measure(context, solution, weights) for measure in (measure_text, measure_funding, measure_citations)
    ]
    scores = {metric: values for family in found for metric, values in family.scores.items()}
    if not scores["clusters"][0]:
        context.notes.append(f"{name}: no document is in a cluster.")
    rows = [
        {"metric": metric, "value": float(values[0]), "replicates": values[1:].astype(float)}
        for metric, values in scores.items()
        if not np.isnan(values[0])
    ]
    context.write(SCORES.of(name), pa.Table.from_pylist(rows, SCORES.schema))
    context.write(CURVES.of(name), pa.concat_tables(curve for family in found for curve in family.curves))
    return {key: value for family in found for key, value in family.summary.items()}


def _compare(evidence: dict[str, list[str]], context: Context) -> Summary:
    scores = {
        (name, row["metric"]): (row["value"], np.array(row["replicates"], float))
        for name in evidence
        for row in context.inputs.table(SCORES.of(name)).read().to_pylist()
    }
    metrics = [
        (name, metric, value, *interval(replicates), _EVIDENCE.get(metric) not in evidence[name])
        for (name, metric), (value, replicates) in scores.items()
    ]
    comparisons = [
        (name, other, metric, value - other_value, *interval(replicates - other_replicates))
        for ((name, metric), (value, replicates)), (
            (other, other_metric),
            (other_value, other_replicates),
        ) in permutations(scores.items(), 2)
        if metric == other_metric and len(replicates)
    ]
    for table, rows in ((METRICS, metrics), (COMPARISONS, comparisons)):
        named = [dict(zip(table.schema.names, row, strict=True)) for row in rows]
        context.write(table, pa.Table.from_pylist(named, table.schema))
    return {}
