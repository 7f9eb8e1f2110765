from collections import Counter

import numpy as np
import pytest

from litatlas.methods.quality import grants
from litatlas.methods.quality.bootstrap import GROUPS, group_sums, groups_of, interval, ratios, resamples

AS_IT_IS = resamples(0, 0)


def links_of(pairs, clusters):
    named, articles = np.transpose(pairs)
    return grants.Links(named, articles, np.asarray(clusters)[articles])


def herfindahl_of(links):
    return ratios(AS_IT_IS, *grants.herfindahl_sums(links)[1:])[0]


def precision_recall(pairs, clusters, weights=AS_IT_IS, most_steps=grants.MOST_STEPS):
    clusters, articles = np.asarray(clusters), np.transpose(pairs)[1]
    links, groups = np.bincount(articles, minlength=len(clusters)), groups_of(np.arange(len(clusters)))
    totals = grants.totals(clusters[clusters >= 0], links[clusters >= 0], clusters.max() + 1)
    order, steps = grants.ranking(totals, most_steps)
    cells = np.zeros((steps.max() + 1, GROUPS, 3))
    for cluster, step in zip(order, steps, strict=True):
        cells[step] += grants.totals(groups[clusters == cluster], links[clusters == cluster], GROUPS)
    return grants.precision_recall(totals[order], cells, group_sums(groups, links), weights)


def test_herfindahl_by_hand():
    # Grant 1: (3/4)² + (1/4)² = 5/8. Grant 2, with two unclustered: (4/6)² = 4/9. Grant 3 is too small.
    clusters = [0, 0, 0, 1, 1, 1, 1, -1, -1]
    pairs = [(1, n) for n in range(4)] + [(2, n) for n in range(3, 9)] + [(3, 0), (3, 1), (3, 2)]
    links = grants.of_large_grants(links_of(pairs, clusters), 4)
    assert herfindahl_of(links) == pytest.approx((4 * 5 / 8 + 6 * 4 / 9) / 10)


def test_precision_and_recall_by_hand():
    # (articles, linked, links) = (10, 5, 12), (20, 6, 6), (20, 1, 1), and one unclustered link.
    clusters = [2] * 10 + [0] * 20 + [1] * 20 + [-1]
    pairs = [(n // 5, n % 5) for n in range(12)] + [(9, n) for n in (*range(10, 16), 30, 50)]
    found = precision_recall(pairs, clusters)
    assert found.recall == pytest.approx([0.6, 0.9, 0.95])
    assert found.precision == pytest.approx([0.5, 11 / 30, 12 / 50])
    assert (found.best_f1[0], found.precision_at_level[0]) == pytest.approx((0.5455, 0.4111), abs=5e-5)


def test_there_is_no_pr80_if_recall_stays_below_it():
    found = precision_recall([(1, 0), (1, 1)], [0, -1])
    assert np.isnan(found.precision_at_level[0])
    assert found.best_f1[0] == pytest.approx(2 / 3)


@pytest.mark.parametrize("seed", range(5))
def test_measures_equal_plain_loops_and_ignore_cluster_numbers(seed):
    random = np.random.default_rng(seed)
    clusters = random.integers(-1, 25, size=300)
    pairs = sorted({(random.integers(20), random.integers(300)) for _ in range(150)})
    sizes = Counter(grant for grant, _ in pairs)
    together = Counter((grant, clusters[article]) for grant, article in pairs if clusters[article] >= 0)
    herfindahl = sum(count**2 / sizes[grant] for (grant, _), count in together.items()) / len(pairs)

    rows = []
    for cluster in set(clusters) - {-1}:
        members, inside = (
            (clusters == cluster).sum(),
            [article for _, article in pairs if clusters[article] == cluster],
        )
        rows.append(
            (len(set(inside)) / members, len(inside) / members, members, len(set(inside)), len(inside))
        )
    members, linked, link_count = np.cumsum(sorted(rows, reverse=True), axis=0).T[2:]
    f1 = max(2 / (members / linked + len(pairs) / link_count))

    for numbers in (clusters, np.append(random.permutation(25), -1)[clusters]):
        assert herfindahl_of(links_of(pairs, numbers)) == pytest.approx(herfindahl)
        # A replicate that draws each group twice is the data as they are.
        found = precision_recall(pairs, numbers, np.vstack([AS_IT_IS, 2 * AS_IT_IS]))
        assert found.best_f1 == pytest.approx([f1, f1])


def test_fewer_steps_leave_the_value_exact_and_the_replicates_near():
    random = np.random.default_rng(0)
    clusters = random.integers(600, size=20_000)
    pairs = [(0, article) for article in np.flatnonzero(random.random(20_000) < (clusters / 600) ** 3)]
    fine, coarse = (precision_recall(pairs, clusters, resamples(20, 0), steps) for steps in (600, 100))
    for exact, near in zip(fine[2:], coarse[2:], strict=True):
        assert near[0] == exact[0]
        assert near[1:] == pytest.approx(exact[1:], abs=2e-3)
        assert (near[1:] != exact[1:]).any()


def test_the_grouped_bootstrap_gives_the_textbook_interval_of_a_mean():
    values, groups = np.random.default_rng(0).normal(5, 2, 10_000), groups_of(np.arange(10_000))
    replicates = ratios(resamples(2000, 0), group_sums(groups, values), group_sums(groups))
    low, high = interval(replicates[1:])
    assert replicates[0] == pytest.approx(values.mean())
    assert high - low == pytest.approx(2 * 1.96 * 2 / 100, rel=0.12)
    assert low < values.mean() < high
