"""Brought tables and the measures, over several shards, for documents that go by DOIs and ids of their own."""

import numpy as np
import pyarrow as pa
import pytest

from litatlas.errors import InputError
from tests.methods.quality.test_grants import precision_recall
from tests.workspaces import exported, planted_corpus, sets, write_corpus

DOCUMENTS = 90
IDS = [[str(1000 + n), f"own-{n}", f"doi:10.1000/p{n}"][n % 3] for n in range(DOCUMENTS)]
TYPED = [f"https://doi.org/10.1000/P{n}" if n % 2 else id_ for n, id_ in enumerate(IDS)]
CLUSTERS = np.array([n // 7 if n % 10 else -1 for n in range(DOCUMENTS)])
LINKS = [(grant, n) for n in range(DOCUMENTS) for grant in (n // 20, 7) if n * n % (grant + 3) == 1]


@pytest.fixture(scope="module")
def folder(litatlas, tmp_path_factory):
    folder = tmp_path_factory.mktemp("brought")
    columns = {
        "id": IDS,
        "doi": [f"10.1000/p{n}" for n in range(DOCUMENTS)],
        "title": planted_corpus(DOCUMENTS)["title"],
        "grants": [[f"R01 HL06000{grant}" for grant, paper in LINKS if paper == n] for n in range(DOCUMENTS)],
        "references": [[f"10.1000/p{cited}" for cited in (n, n - 2) if cited >= 0] for n in range(DOCUMENTS)],
    }
    (folder / "mine.csv").write_text(
        "id,cluster\n" + "".join(map("{},{}\n".format, TYPED, CLUSTERS, strict=True))
    )
    lists = [
        f"{TYPED[n]},{TYPED[(n + step) % DOCUMENTS]},{step}\n" for n in range(DOCUMENTS) for step in (5, 1)
    ]
    (folder / "lists.csv").write_text("".join(["id,neighbor,rank\n", *lists, "1000,77,0\n78,1000,1\n"]))
    settings = sets(
        shard_size=25,
        similarity__ranked_lists=folder / "lists.csv",
        evaluate__clusterings__mine=folder / "mine.csv",
        evaluate__min_grant_articles=2,
    )
    corpus = write_corpus(folder / "corpus.parquet", pa.table(columns))
    litatlas("run", corpus, "-w", folder / "w", "--methods", "pubmed", "--until", "evaluate", *settings)
    return folder


def test_each_id_finds_its_document_however_it_is_typed(folder):
    clusters = {row["id"]: row["cluster"] for row in exported(folder / "w", "clusters", "mine").to_pylist()}
    assert clusters == {id_: None if own < 0 else own for id_, own in zip(IDS, CLUSTERS, strict=True)}
    lists = exported(folder / "w", "neighbors").select(["id", "rank", "neighbor"]).to_pylist()
    assert sorted(tuple(row.values()) for row in lists) == sorted(
        (IDS[n], rank, IDS[(n + step) % DOCUMENTS])
        for n in range(DOCUMENTS)
        for rank, step in ((1, 1), (2, 5))
    )


def test_the_measures_are_those_of_one_process(folder):
    found = {row["metric"]: row for row in exported(folder / "w", "metrics", "mine").to_pylist()}
    expected = precision_recall(LINKS, CLUSTERS)
    assert found["f1"]["value"] == pytest.approx(expected.best_f1[0])
    assert found["f1"]["low"] < found["f1"]["value"] < found["f1"]["high"]
    assert found["pr80"]["value"] == pytest.approx(expected.precision_at_level[0])
    within = (CLUSTERS[2:] == CLUSTERS[:-2]) & (CLUSTERS[2:] >= 0)
    assert found["citations_within"]["value"] == pytest.approx(within.mean())


@pytest.mark.parametrize(
    ("rows", "says"), [("own-1,a\n10.1000/p1,b\n", "own-1 is in two clusters"), ("", "none of its ids")]
)
def test_a_faulty_clustering_is_refused(folder, litatlas, tmp_path, rows, says):
    (tmp_path / "bad.csv").write_text(f"id,cluster\n{rows}")
    with pytest.raises(InputError, match=says):
        litatlas("run", "-w", folder / "w", *sets(evaluate__clusterings__mine=tmp_path / "bad.csv"))
