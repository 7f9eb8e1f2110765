"""Fits a truncated SVD to a field's tf-idf matrix, and applies it to give each document's vector."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from litatlas.arrays import Array, from_dense, to_dense
from litatlas.methods.dense.search import dense_search
from litatlas.methods.lsa.fit import dimensions_for, fit_lsa, lsa_weights
from litatlas.methods.lsa.model import LsaModel
from litatlas.methods.registry import Method
from litatlas.methods.search import Search
from litatlas.spark.shards import ShardFiles, SparkShards
from litatlas.stages.context import Context
from litatlas.stages.similarity import ToRows, Vectors
from litatlas.stages.step import Plan, Step, Summary, keep
from litatlas.workspace.readers import FieldCounts, statistics_of
from litatlas.workspace.schemas.corpus import COUNTS, VOCABULARY
from litatlas.workspace.schemas.lsa import LSA_TERMS, LSA_VALUES, LSA_VECTORS
from litatlas.workspace.store import View

ONE_TASK_SHARDS = 4  # up to here a round's arithmetic costs less than scheduling it
_SAMPLE_DOCUMENTS = 60_000


def steps(plan: Plan) -> list[Step]:
    return [step for method in plan.methods if method.model == "lsa" for step in _steps_of(plan, method)]


def _steps_of(plan: Plan, method: Method) -> Iterator[Step]:
    name, field, settings = method.name, str(method.field), plan.settings
    counts, model = [COUNTS.of(field), VOCABULARY.of(field)], [LSA_TERMS.of(name), LSA_VALUES.of(name)]
    uses = settings.lsa.model_dump(include={"solver", f"{field}_dimensions"})
    uses |= {"seed": settings.seed, "shard_size": settings.shard_size}
    yield Step(f"lsa/{name}/model", partial(_fit, name, field), counts, model, uses, revision=2, update=keep)
    apply, update = partial(_apply, name, field), partial(_fold_in, name, field)
    yield Step(f"lsa/{name}/vectors", apply, counts + model, [LSA_VECTORS.of(name)], update=update)


def vectors(plan: Plan, method: Method) -> Vectors:
    table, settings, seed = LSA_VECTORS.of(method.name), plan.settings.lsa, plan.settings.seed

    def prepare(context: Context) -> tuple[Search, ToRows]:
        stored = context.inputs.table(table)
        to_rows = partial(_matrix, context.inputs.summary(table)["dimensions"])
        sample = to_rows(stored.shard(0, 1 + len(stored) // _SAMPLE_DOCUMENTS, ["vector"]))
        return dense_search(sample, len(stored), settings, seed), to_rows

    uses = settings.model_dump(include={"cosine", "exact_up_to", "recall"})
    return Vectors(table, prepare, {**uses, "seed": seed})


def stored_model(view: View, method: str) -> LsaModel:
    values = view.table(LSA_VALUES.of(method)).read()["singular_value"].to_numpy()
    return LsaModel(_matrix(len(values), view.table(LSA_TERMS.of(method)).read(["vector"])), values)


def _fit(method: str, field: str, context: Context) -> Summary:
    counts, statistics = FieldCounts.of(context.inputs, field), statistics_of(context.inputs, field)
    terms, statistics = statistics.terms, replace(statistics, terms=pa.array([]))  # tasks need no names
    files = ShardFiles(context.scratch, context.shards_for(statistics.documents))
    solver = context.settings.lsa.solver
    asked = dimensions_for(field, statistics.documents, context.settings.lsa)
    fit = partial(fit_lsa, dimensions=asked, solver=solver, seed=context.settings.seed)

    def weigh(shard: int) -> None:
        files.save(shard, lsa_weights(counts.shard(shard, files.count), statistics))

    context.map(weigh, range(files.count))
    if files.count <= ONE_TASK_SHARDS:
        [model] = context.map(lambda _: fit(files.local()), [0])
    else:
        model = fit(SparkShards(context.spark, files))

    dimensions = len(model.singular_values)
    if 0 < dimensions < asked:
        context.notes.append(f"{method}: the corpus supports only {dimensions} of {asked} dimensions.")
    context.write(LSA_TERMS.of(method), pa.table({"term": terms, "vector": from_dense(model.term_vectors)}))
    values = {"dimension": np.arange(dimensions), "singular_value": model.singular_values}
    context.write(LSA_VALUES.of(method), pa.table(values))
    return {"solver": solver, "dimensions": dimensions}


def _apply(method: str, field: str, context: Context) -> Summary:
    counts, project = context.inputs.table(COUNTS.of(field)), _projection(method, field, context)
    shards = context.shards_for(len(counts))
    context.write_from_tasks(
        LSA_VECTORS.of(method), lambda shard: [project(counts.shard(shard, shards))], shards
    )
    return {"dimensions": context.inputs.summary(LSA_VALUES.of(method))["dimensions"]}


def _fold_in(method: str, field: str, context: Context) -> Summary:
    counts = context.inputs.table(COUNTS.of(field))
    context.patch_changed(LSA_VECTORS.of(method), counts, _projection(method, field, context))
    return {}


def _projection(method: str, field: str, context: Context) -> Callable[[pa.Table], pa.Table]:
    """From rows of counts to rows of vectors, in a task."""
    counts, scratch = FieldCounts.of(context.inputs, field), context.scratch
    statistics = replace(statistics_of(context.inputs, field), terms=pa.array([]))
    # Mapped, so that a machine's tasks share one copy.
    scratch.save_arrays("model", stored_model(context.inputs, method)._asdict())

    def project(rows: pa.Table) -> pa.Table:
        found = LsaModel(**scratch.load_arrays("model")).project(lsa_weights(counts.matrix(rows), statistics))
        return rows.append_column("vector", from_dense(found))

    return project


def _matrix(dimensions: int, rows: pa.Table) -> Array:
    return to_dense(rows["vector"], dimensions)
