"""Samples the topic models, and stores them with each document's topic proportions."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from litatlas.arrays import from_csr, to_csr
from litatlas.methods.registry import Method
from litatlas.methods.search import Search
from litatlas.methods.sparse.search import OverlapSearch
from litatlas.methods.topics.chain import Priors
from litatlas.methods.topics.design import design_models, min_count, modelled_terms
from litatlas.methods.topics.fit import Fit
from litatlas.methods.topics.vectors import TopicModels, overlap_rows, proportions
from litatlas.spark.shards import ShardFiles, SparkShards
from litatlas.spark.tasks import Output
from litatlas.stages.context import Context
from litatlas.stages.similarity import ToRows, Vectors
from litatlas.stages.step import Plan, Step, Summary
from litatlas.workspace.readers import FieldCounts
from litatlas.workspace.schemas.corpus import COUNTS, VOCABULARY
from litatlas.workspace.schemas.topics import TOPIC_TERMS, TOPIC_VECTORS
from litatlas.workspace.store import View

_FIELD = "ta"
_EXACT_SHARDS = 2  # so few are sampled as one: exactly, and sooner than their rounds could be scheduled


def steps(plan: Plan) -> list[Step]:
    settings = plan.settings
    uses = {"topics": settings.topics, "seed": settings.seed, "shard_size": settings.shard_size}
    reads = [COUNTS.of(_FIELD), VOCABULARY.of(_FIELD)]
    return [Step("topics/topics_ta", _sample, reads, [TOPIC_TERMS, TOPIC_VECTORS], uses, update=_fold_in)]


def vectors(plan: Plan, method: Method) -> Vectors:
    def prepare(context: Context) -> tuple[Search, ToRows]:
        sizes = [model["size"] for model in context.inputs.summary(TOPIC_VECTORS)["models"]]
        return OverlapSearch(), partial(search_rows, sizes)

    return Vectors(TOPIC_VECTORS, prepare, {})


def stored_models(view: View) -> TopicModels:
    priors = [
        Priors(each["size"], each["alpha"], each["beta"]) for each in view.summary(TOPIC_TERMS)["models"]
    ]
    parts = [view.table(TOPIC_TERMS).read(where=pc.field("model") == model) for model in range(len(priors))]
    counts = [
        to_csr(part["topics"], part["counts"], each.size) for part, each in zip(parts, priors, strict=True)
    ]
    return TopicModels(parts[0]["number"].to_numpy(), priors, counts)


def _sample(context: Context) -> Summary:
    settings, counts = context.settings.topics, FieldCounts.of(context.inputs, _FIELD)
    vocabulary, documents = context.inputs.table(VOCABULARY.of(_FIELD)).read(), len(counts.snapshot)
    least, occurrences = min_count(documents, settings), vocabulary["occurrences"].to_numpy()
    terms = modelled_terms(vocabulary["term"].combine_chunks(), occurrences, least)
    tokens = int(occurrences[terms].sum())
    if not tokens:
        context.notes.append(f"topics_ta: no term but generic ones is seen {least} times or more.")

    shards = context.shards_for(documents)
    files = ShardFiles(context.scratch, shards if shards > _EXACT_SHARDS else 1)
    designs = design_models(documents, tokens, settings, context.settings.seed)
    fits = [
        Fit(design, files.count, settings.rounds, context.scratch / f"model-{number}")
        for number, design in enumerate(designs)
    ]
    context.map(
        lambda shard: files.save(shard, counts.shard(shard, files.count)[:, terms]), range(files.count)
    )
    pilots = context.map(lambda fit: fit.pilot(files.load(0)), fits)
    models = [
        fit.together(SparkShards(context.spark, files), pilot)
        for fit, pilot in zip(fits, pilots, strict=True)
    ]
    named = pa.table({"term": vocabulary["term"].take(terms), "number": terms})
    context.write(TOPIC_TERMS, pa.concat_tables(_model_rows(named, *model) for model in enumerate(models)))

    def shares(shard: int) -> Output:
        found = proportions([fit.document_counts(shard, files.load(shard)) for fit in fits])
        yield _with_shares(counts.snapshot.shard(shard, files.count, ["slot", "key"]), found)

    context.write_from_tasks(TOPIC_VECTORS, shares, files.count)
    described = [{**design.priors._asdict(), "sweeps": design.sweeps} for design in designs]
    return {
        "terms": len(terms),
        "tokens": tokens,
        "min_count": least,
        "shards": files.count,
        "models": described,
    }


def _fold_in(context: Context) -> Summary:
    counts, seed = FieldCounts.of(context.inputs, _FIELD), context.settings.seed
    models = context.spark.sparkContext.broadcast(stored_models(context.earlier))

    def shares(rows: pa.Table) -> pa.Table:
        return _with_shares(rows, models.value.fold_in(counts.matrix(rows), rows["key"].to_numpy(), seed))

    context.patch_changed(TOPIC_VECTORS, counts.snapshot, shares)
    models.destroy()
    return {}


def _with_shares(documents: pa.Table, shares: csr_array) -> pa.Table:
    topics, values = from_csr(shares)
    return documents.append_column("topics", topics).append_column("shares", values)


def _model_rows(terms: pa.Table, number: int, word_counts: csr_array) -> pa.Table:
    topics, counts = from_csr(word_counts)
    rows = terms.append_column("model", pa.array(np.full(len(terms), number)))
    return rows.append_column("topics", topics).append_column("counts", counts)


def search_rows(sizes: list[int], rows: pa.Table) -> csr_array:
    return overlap_rows(to_csr(rows["topics"], rows["shares"], sum(sizes)), len(sizes))
