"""Citations within clusters: documents, under their ids and their DOIs, meet the references to them."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, list_offsets, row_numbers
from litatlas.keys import keys_of, shard_of, slots_of
from litatlas.methods.quality.bootstrap import group_sums, groups_of, ratios
from litatlas.sources.identity import doi_ids
from litatlas.spark.tasks import exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.evaluate.solution import Measures, Solution

_CITED = -1  # in place of the citing document's bootstrap group: this row is a document's own name


def measure_citations(context: Context, solution: Solution, weights: Array) -> Measures:
    sums = exchange_rows(context.spark, partial(_by_name, solution), _citation_sums, solution.shards)
    within, citations = np.sum(sums, axis=0)
    if not citations.any():
        context.notes.append(
            "No share of citations within clusters: no document cites another in the corpus."
        )
    scores = {"citations_within": ratios(weights, within, citations)}
    return Measures(scores, summary={"citations": int(citations.sum())})


def _by_name(solution: Solution, shard: int) -> tuple[pa.Table, Array]:
    keys, clusters = solution.members(shard)
    documents = solution.documents.shard(shard, solution.shards, ["doi", "references"])
    has_doi, aliases = documents["doi"].is_valid().to_numpy(), keys.copy()
    aliases[has_doi] = keys_of(doi_ids(documents["doi"].drop_null()))
    cited = keys_of(pc.list_flatten(documents["references"]))
    citing = row_numbers(list_offsets(documents["references"]))
    others = (cited != keys[citing]) & (cited != aliases[citing])
    citing, names = citing[others], np.concatenate([keys, aliases[has_doi], cited[others]])
    groups = np.full(len(names), _CITED, np.int16)
    groups[len(names) - len(citing) :] = groups_of(keys)[citing]
    clusters = np.concatenate([clusters, clusters[has_doi], clusters[citing]])
    rows = pa.table({"name": names, "group": groups, "cluster": clusters})
    return rows, shard_of(slots_of(names), solution.shards)


def _citation_sums(_: int, rows: pa.Table) -> tuple[Array, Array]:
    """By the citing document's bootstrap group: citations within a cluster, and all within the corpus."""
    documents = rows.filter(pc.equal(rows["group"], _CITED))
    rows = rows.append_column(
        "cited", documents["cluster"].take(pc.index_in(rows["name"], documents["name"]))
    )
    citations = rows.filter(pc.field("cited").is_valid() & (pc.field("group") != _CITED))
    group, cluster, cited = (citations[name].to_numpy() for name in ("group", "cluster", "cited"))
    return group_sums(group, (cluster == cited) & (cluster >= 0)), group_sums(group)
