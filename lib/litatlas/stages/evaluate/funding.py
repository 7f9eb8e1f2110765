"""The grant measures. Links meet by grant, then by cluster, then by step of the precision-recall curve."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from litatlas.arrays import Array, list_offsets, locate, row_numbers
from litatlas.keys import keys_of, shard_of, slots_of
from litatlas.methods.quality import grants
from litatlas.methods.quality.bootstrap import GROUPS, group_sums, groups_of, ratios
from litatlas.spark.tasks import exchange_rows
from litatlas.stages.context import Context
from litatlas.stages.evaluate.solution import Measures, Solution, curve_rows
from litatlas.stages.spool import Spool, light_shards

_CURVE_POINTS = 500


def measure_funding(context: Context, solution: Solution, weights: Array) -> Measures:
    settings, links = context.settings.evaluate, Spool(context.scratch, "links")
    solution = replace(solution, shards=light_shards(solution.shards))
    send = partial(_by_grant, solution, settings.grants == "nih")
    receive = partial(_grant_sums, settings.min_grant_articles, links)
    sums = exchange_rows(context.spark, send, receive, solution.shards)
    counted, concentration, by_grant, by_article = np.sum(sums, axis=0)
    summary = {"grants": int(counted.sum()), "links": int(by_grant.sum())}
    if not counted.any():
        context.notes.append(
            f"No Herfindahl, F1 or Pr80: no grant has {settings.min_grant_articles} articles."
        )
        return Measures({}, summary=summary)

    found = _precision_recall(context, solution, links, by_article, weights)
    scores = {
        "herfindahl": ratios(weights, concentration, by_grant),
        "f1": found.best_f1,
        "pr80": found.precision_at_level,
    }
    shown = grants.evenly_spaced(len(found.recall), _CURVE_POINTS)
    curve = curve_rows("precision_recall", found.recall[shown], found.precision[shown], shown + 1)
    return Measures(scores, [curve], summary)


def _by_grant(solution: Solution, nih_only: bool, shard: int) -> tuple[pa.Table, Array]:
    keys, clusters = solution.members(shard)
    lists = solution.documents.shard(shard, solution.shards, ["grants"])["grants"]
    names, rows = pc.list_flatten(lists), row_numbers(list_offsets(lists))
    if nih_only:  # every other funder's keys are agency:number
        nih = pc.invert(pc.match_substring(names, ":")).to_numpy()
        names, rows = names.filter(nih), rows[nih]
    links = grants.Links(keys_of(names), keys[rows], clusters[rows])
    return pa.table(links._asdict()), shard_of(slots_of(links.grants), solution.shards)


def _grant_sums(least_articles: int, spool: Spool, number: int, rows: pa.Table) -> list[Array]:
    links = grants.of_large_grants(grants.Links(*(column.to_numpy() for column in rows)), least_articles)
    spool.save(number, pa.table({"key": links.articles, "cluster": links.clusters}))
    return [*grants.herfindahl_sums(links), group_sums(groups_of(links.articles))]


def _precision_recall(
    context: Context, solution: Solution, links: Spool, all_links: Array, weights: Array
) -> grants.PrecisionRecall:
    shards, articles = solution.shards, Spool(context.scratch, "articles")

    def by_cluster(shard: int) -> tuple[pa.Table, Array]:
        """A row for each clustered article, and one more for each of its links."""
        keys, clusters = solution.members(shard)
        rows = pa.concat_tables([pa.table({"key": keys, "cluster": clusters}), links.load(shard)])
        rows = rows.filter(pc.field("cluster") >= 0)
        return rows, rows["cluster"].to_numpy() % shards

    def cluster_totals(number: int, rows: pa.Table) -> tuple[Array, Array]:
        keys, first, repeats = np.unique(rows["key"].to_numpy(), return_index=True, return_counts=True)
        clusters, link_counts = rows["cluster"].to_numpy()[first], repeats - 1
        articles.save(number, pa.table({"cluster": clusters, "group": groups_of(keys), "links": link_counts}))
        numbers, cluster = np.unique(clusters, return_inverse=True)
        return numbers, grants.totals(cluster, link_counts, len(numbers))

    found = zip(*exchange_rows(context.spark, by_cluster, cluster_totals, shards), strict=True)
    numbers, totals = map(np.concatenate, found)
    order, steps = grants.ranking(totals)
    by_number = np.argsort(numbers[order])
    ranked, step_of = numbers[order][by_number], steps[by_number]

    def by_step(number: int) -> tuple[pa.Table, Array]:
        rows = articles.load(number)
        place = locate(ranked, rows["cluster"].to_numpy())
        step = step_of[place[place >= 0]]
        return rows.filter(place >= 0).set_column(0, "step", pa.array(step)), step % shards

    def step_totals(_: int, rows: pa.Table) -> tuple[Array, Array]:
        own, step = np.unique(rows["step"].to_numpy(), return_inverse=True)
        cells = grants.totals(
            step * GROUPS + rows["group"].to_numpy(), rows["links"].to_numpy(), len(own) * GROUPS
        )
        return own, cells.reshape(len(own), GROUPS, 3)

    own, cells = map(
        np.concatenate, zip(*exchange_rows(context.spark, by_step, step_totals, shards), strict=True)
    )
    return grants.precision_recall(totals[order], cells[np.argsort(own)], all_links, weights)
