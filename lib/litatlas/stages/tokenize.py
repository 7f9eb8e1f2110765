"""Fits each field's vocabulary, and applies it to give each document's counts."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from litatlas.arrays import Array, from_csr
from litatlas.spark.shards import arrays_matrix, matrix_arrays
from litatlas.spark.tasks import Output, broadcast, exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.step import Plan, Step, Summary
from litatlas.text.fields import Field, field_named
from litatlas.text.hashing import text_buffers, text_hashes
from litatlas.text.term_index import TermIndex
from litatlas.text.terms import TermCounts
from litatlas.workspace.schemas.corpus import COUNTS, DOCUMENTS, VOCABULARY
from litatlas.workspace.storage import Folder


def steps(plan: Plan) -> list[Step]:
    # Coherence is always measured on `ta`, and `export counts` always has both of the paper's fields.
    names = ["ta", "mesh", *(method.field for method in plan.methods if method.field)] if plan.methods else []
    return [counting_step(field_named(name, plan.settings.tokenize)) for name in dict.fromkeys(names)]


def counting_step(field: Field) -> Step:
    writes = [VOCABULARY.of(field.name), COUNTS.of(field.name)]
    fit, update = partial(_tokenize, field), partial(_tokenize_changed, field)
    return Step(f"tokenize/{field.name}", fit, [DOCUMENTS], writes, {"field": field.uses}, update=update)


def _tokenize(field: Field, context: Context) -> Summary:
    """Text is read once: each shard's counts wait in scratch, under its own terms, for the vocabulary."""
    documents, scratch = context.inputs.table(DOCUMENTS), context.scratch
    shards, floor = context.shards_for(len(documents)), field.least_frequency(len(documents))

    def count(shard: int) -> tuple[pa.Table, Array]:
        counts = field.count(documents.shard(shard, shards, field.columns))
        _save(scratch, shard, counts)
        return _usage(counts), text_hashes(counts.terms) % shards

    kept = exchange_rows(context.spark, count, lambda _, usage: _frequent_terms(floor, usage), shards)
    vocabulary = pa.concat_tables(kept).sort_by("term")
    context.write(VOCABULARY.of(field.name), vocabulary)
    with broadcast(context.spark, TermIndex.of(vocabulary["term"])) as terms:

        def apply(shard: int) -> Output:
            keys = documents.shard(shard, shards, ["slot", "key"])
            yield _count_rows(keys, _load(scratch, shard), terms.value)

        context.write_from_tasks(COUNTS.of(field.name), apply, shards)
    tokens = pc.sum(vocabulary["occurrences"], min_count=0).as_py()
    return {"documents": len(documents), "terms": len(vocabulary), "tokens": tokens, "min_df": floor}


def _tokenize_changed(field: Field, context: Context) -> Summary:
    """The vocabulary and its statistics stay as they were fitted."""
    vocabulary = context.earlier.table(VOCABULARY.of(field.name))

    def apply(documents: pa.Table) -> pa.Table:
        return _count_rows(documents, field.count(documents), TermIndex.of(vocabulary.read(["term"])["term"]))

    columns = ["slot", "key", *field.columns]
    context.patch_changed(COUNTS.of(field.name), context.inputs.table(DOCUMENTS), apply, columns)
    return {}


def _count_rows(documents: pa.Table, counts: TermCounts, vocabulary: TermIndex) -> pa.Table:
    terms, values = from_csr(counts.onto(vocabulary))
    return pa.table({"slot": documents["slot"], "key": documents["key"], "terms": terms, "counts": values})


def _usage(counts: TermCounts) -> pa.Table:
    matrix: csr_array = counts.matrix
    frequency = np.bincount(matrix.indices, minlength=matrix.shape[1])
    occurrences = np.bincount(matrix.indices, matrix.data, matrix.shape[1]).astype(np.int64)
    return pa.table({"term": counts.terms, "frequency": frequency, "occurrences": occurrences})


def _frequent_terms(floor: int, usage: pa.Table) -> pa.Table:
    index, firsts = TermIndex.with_firsts(usage["term"])
    frequency, occurrences = (np.bincount(firsts, usage[name]) for name in ("frequency", "occurrences"))
    kept = np.flatnonzero(frequency >= floor)
    return pa.table([index.terms.take(kept), frequency[kept], occurrences[kept]], schema=VOCABULARY.schema)


def _save(scratch: Folder, shard: int, counts: TermCounts) -> None:
    offsets, letters = text_buffers(counts.terms)
    scratch.save_arrays(str(shard), {**matrix_arrays(counts.matrix), "offsets": offsets, "letters": letters})


def _load(scratch: Folder, shard: int) -> TermCounts:
    arrays = scratch.load_arrays(str(shard))
    offsets, letters = pa.py_buffer(arrays["offsets"]), pa.py_buffer(arrays["letters"])
    return TermCounts(
        pa.StringArray.from_buffers(len(arrays["offsets"]) - 1, offsets, letters), arrays_matrix(arrays)
    )
