import numpy as np
import pyarrow as pa
import pytest

from litatlas.spark.shards import SparkShards
from litatlas.stages import som
from litatlas.workspace.schemas.results import CLUSTERS
from litatlas.workspace.schemas.som import SOM_NEURONS
from litatlas.workspace.store import Workspace
from tests.methods.checkpointing import KilledError
from tests.workspaces import planted_corpus, sets, write_corpus


def run(litatlas, folder):
    settings = sets(shard_size=120, som__epochs=4, cluster__size=15)
    words = ["--workspace", folder / "workspace", "--methods", "som_mesh", "--until", "som", *settings]
    litatlas("run", folder / "corpus.parquet", *words)
    return Workspace(folder / "workspace").published()


def with_corpus(folder):
    """Documents 1000 to 1002 have no headings, and the others only those of their subject."""
    corpus = planted_corpus()
    own = [[name for name in names if name.startswith("Heading")] for names in corpus["mesh"].to_pylist()]
    mesh = pa.array([[]] * 3 + own[3:])
    write_corpus(folder / "corpus.parquet", corpus.drop_columns("mesh").append_column("mesh", mesh))
    return folder


@pytest.fixture(scope="module")
def one_task(litatlas, tmp_path_factory):
    return run(litatlas, with_corpus(tmp_path_factory.mktemp("som")))


def test_documents_fall_into_clusters_of_their_subject_and_of_the_stated_size(one_task):
    rows = one_task.table(CLUSTERS.of("som_mesh")).read()
    assert sorted(rows.filter(rows["cluster"].is_null())["key"].to_pylist()) == [1000, 1001, 1002]
    rows = rows.filter(rows["cluster"].is_valid())
    clusters, subjects = rows["cluster"].to_numpy(), rows["key"].to_numpy() % 8
    assert np.square(np.bincount(clusters)).sum() / 237 == pytest.approx(15, rel=0.05)
    assert sum(np.bincount(subjects[clusters == cluster]).max() for cluster in set(clusters)) > 0.8 * 237


def test_the_stored_map_accounts_for_the_clusters_and_names_its_neurons(one_task):
    neurons, side = one_task.table(SOM_NEURONS).read(), one_task.summary(SOM_NEURONS)["side"]
    clusters = one_task.table(CLUSTERS.of("som_mesh")).read()["cluster"].drop_null()
    assert np.array_equal(np.bincount(neurons["cluster"], neurons["documents"]), np.bincount(clusters))
    assert np.array_equal(neurons["row"].to_numpy() * side + neurons["column"].to_numpy(), np.arange(side**2))
    fullest = max(neurons.to_pylist(), key=lambda neuron: neuron["documents"])
    assert len(fullest["terms"]) == 5
    assert len({term.split()[1] for term in fullest["terms"][:2]}) == 1
    assert fullest["weights"] == sorted(fullest["weights"], reverse=True)


def test_spark_rounds_that_are_killed_and_resumed_match_the_single_task(
    litatlas, one_task, tmp_path, monkeypatch
):
    spark_round, rounds = SparkShards.map, []

    def killed_in_the_third_round(self, task, shared):
        rounds.append(task)
        if len(rounds) == 3:
            raise KilledError
        return spark_round(self, task, shared)

    monkeypatch.setattr(som, "ONE_TASK_SHARDS", 0)
    monkeypatch.setattr(SparkShards, "map", killed_in_the_third_round)
    with pytest.raises(KilledError):
        run(litatlas, with_corpus(tmp_path))
    resumed = run(litatlas, tmp_path)
    # The epochs, the count on the final map, matching the documents to it, and the round that was lost.
    assert len(rounds) == 4 + 1 + 1 + 1
    for table in SOM_NEURONS, CLUSTERS.of("som_mesh"):
        assert resumed.table(table).read() == one_task.table(table).read()
