"""How well clusters keep a grant's articles together. A link is one article's mention of one grant."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from litatlas.arrays import Array
from litatlas.methods.quality.bootstrap import group_sums, groups_of

RECALL_LEVEL = 0.8
MOST_STEPS = 2000  # of a replicate's curve, so that its sums do not grow with the corpus


class Links(NamedTuple):
    grants: Array  # keys
    articles: Array  # keys
    clusters: Array  # -1 for an unclustered article


class PrecisionRecall(NamedTuple):
    recall: Array  # after each cluster that has links
    precision: Array
    best_f1: Array  # under each resample
    precision_at_level: Array  # NaN where recall never reaches the level


def of_large_grants(links: Links, least_articles: int) -> Links:
    _, grant, articles = np.unique(links.grants, return_inverse=True, return_counts=True)
    return Links(*(column[articles[grant] >= least_articles] for column in links))


def herfindahl_sums(links: Links) -> list[Array]:
    """By the grants' bootstrap groups: their number, Σ n_g·H_g with H_g = Σ_c (n_gc/n_g)², and Σ n_g."""
    keys, grant, articles = np.unique(links.grants, return_inverse=True, return_counts=True)
    inside = links.clusters >= 0
    shape = len(keys), links.clusters.max(initial=0) + 1
    together = csr_array((np.ones(inside.sum()), (grant[inside], links.clusters[inside])), shape=shape)
    weighted = together.power(2).sum(axis=1) / articles
    return [group_sums(groups_of(keys), values) for values in (None, weighted, articles)]


def totals(cells: Array, links: Array, count: int) -> Array:
    """(count, 3): each cell's articles, linked articles and links, from each article's cell and links."""
    return np.column_stack([np.bincount(cells, values, count) for values in (None, links > 0, links)])


def ranking(clusters: Array, most_steps: int = MOST_STEPS) -> tuple[Array, Array]:
    """The rows of the clusters' `totals` that have links, by falling share of linked articles, and the step of
    the curve that each is in."""
    order = np.flatnonzero(clusters[:, 1])
    size, linked, links = clusters[order].T
    # Clusters of equal share go by links per article, then size, so that their numbers never matter.
    order = order[np.lexsort((-size, -links / size, -linked / size))]
    return order, np.searchsorted(evenly_spaced(len(order), most_steps), np.arange(len(order)))


def evenly_spaced(count: int, most: int) -> Array:
    """Up to `most` of the numbers below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)


def precision_recall(ranked: Array, steps: Array, all_links: Array, weights: Array) -> PrecisionRecall:
    """From the `totals` of the ranked clusters, and for the replicates those of each (step, bootstrap group).

    `all_links`, by group, has the unclustered too. Replicates keep the order of clusters that the data give:
    ordering each anew would flatter it.
    """
    curve, by_group = _curve(ranked, all_links.sum()), np.ascontiguousarray(steps.transpose(0, 2, 1), float)
    replicates = (_curve(by_group @ drawn, all_links @ drawn) for drawn in weights[1:])
    summaries = [_summarised(*curve), *(_summarised(*replicate) for replicate in replicates)]
    return PrecisionRecall(*curve, *np.transpose(summaries))


def _curve(ranked: Array, all_links: float) -> tuple[Array, Array]:
    so_far = np.cumsum(ranked, axis=0)
    articles, linked, links = so_far[so_far[:, 0] > 0].T
    with np.errstate(invalid="ignore"):
        return links / all_links, linked / articles


def _summarised(recall: Array, precision: Array) -> tuple[float, float]:
    f1 = 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
    if not len(recall) or not recall[-1] >= RECALL_LEVEL:
        return f1.max(initial=0), np.nan
    reached = np.searchsorted(recall, RECALL_LEVEL) + 1
    return f1.max(), float(np.interp(RECALL_LEVEL, recall[:reached], precision[:reached]))
