import numpy as np
import pytest

from litatlas.methods.clustering.graph import similarity_graph
from litatlas.methods.clustering.partition import cluster_graph
from litatlas.settings.cluster import ClusterSettings
from litatlas.workspace.readers import neighbors_of
from litatlas.workspace.schemas.results import CLUSTERS, LEVELS, NEIGHBORS
from litatlas.workspace.store import Workspace
from tests.methods.clustering.in_turn import cluster_in_turn
from tests.workspaces import planted_corpus, sets, write_corpus


def test_spark_gives_the_clusters_of_tasks_in_turn_and_ids_outlast_the_change_of_path(litatlas, tmp_path):
    corpus = write_corpus(tmp_path / "corpus.parquet", planted_corpus(400, subjects=40))

    def run(task_edges):
        settings = sets(shard_size=100, cluster__size=10, cluster__task_edges=task_edges)
        words = ["--workspace", tmp_path / "workspace", "--methods", "tfidf_ta", "--until", "cluster"]
        litatlas("run", corpus, *words, *settings)
        return Workspace(tmp_path / "workspace").published()

    view, clusters = run(2000), CLUSTERS.of("tfidf_ta")
    rows, spread = view.table(NEIGHBORS.of("tfidf_ta")).read(), view.table(clusters).read()
    keys, lists, settings = (
        rows["key"].to_numpy(),
        neighbors_of(rows),
        ClusterSettings(size=10, task_edges=2000),
    )
    assert view.summary(clusters)["parts"] == 2
    assert view.summary(clusters)["size"] == pytest.approx(10, rel=0.05)
    for level, expected in zip(LEVELS, cluster_in_turn(keys, lists, settings, 0), strict=False):
        assert np.array_equal(spread[level].fill_null(-1), expected)

    ids = run(6000).table(clusters).read()["cluster"].to_numpy()
    direct = cluster_graph(similarity_graph(keys, lists, settings), settings, 0).cluster
    assert np.array_equal(ids[:, None] == ids, direct[:, None] == direct)
    assert np.mean(ids == spread["cluster"].to_numpy()) > 0.9
