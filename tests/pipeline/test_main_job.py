"""The five sparse methods through Spark and Delta, against plain computations."""

import json
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import duckdb
import numpy as np
import polars
import pyarrow.parquet as pq
import pytest
from scipy.spatial.distance import jensenshannon

from litatlas.report.status import status_of
from litatlas.workspace.store import Workspace
from tests import formulas
from tests.nlm import article, write_nlm
from tests.workspaces import exported, planted_corpus, sets, write_corpus

METHODS = ["tfidf_ta", "tfidf_mesh", "bm25_ta", "bm25_mesh", "pmra"]
CORPUS = planted_corpus()
IDS = CORPUS["id"].to_pylist()
BROUGHT = {id_: f"group {int(id_) % 5}" for id_ in IDS[:200]}


@pytest.fixture(scope="module")
def job(litatlas, tmp_path_factory):
    folder = tmp_path_factory.mktemp("main job (1) é%20")
    (folder / "mine.csv").write_text(
        "PMID;Cluster\n" + "".join(f"{id_};{name}\n" for id_, name in BROUGHT.items()) + "5;x\n"
    )
    (folder / "lists.csv").write_text("id,neighbor,rank\n1000,1016,3\n1000,77,1\n1000,1008,2\n")
    options = sets(
        shard_size=70,
        cluster__size=30,
        similarity__bm25_ta_cut=0.4,
        similarity__bm25_mesh_cut=0.2,
        similarity__ranked_lists=folder / "lists.csv",
        evaluate__clusterings__mine=folder / "mine.csv",
    )
    corpus, workspace = write_corpus(folder / "corpus.parquet", CORPUS), folder / "w"
    litatlas(
        "run",
        corpus,
        "--workspace",
        workspace,
        "--methods",
        ",".join(METHODS),
        "--until",
        "evaluate",
        *options,
    )
    return SimpleNamespace(folder=folder, corpus=corpus, workspace=workspace)


def metrics(job, method):
    return {row["metric"]: row for row in exported(job.workspace, "metrics", method, run=1).to_pylist()}


def last_steps(job):
    return set(json.loads((job.workspace / "runs" / "latest.json").read_text())["steps"])


def test_counts_are_the_words_of_title_and_abstract(job):
    words = {row["id"]: Counter(f"{row['title']} {row['abstract']}".split()) for row in CORPUS.to_pylist()}
    frequency = Counter(word for counts in words.values() for word in counts)
    expected = {
        (id_, word, n) for id_, counts in words.items() for word, n in counts.items() if frequency[word] >= 2
    }
    rows = exported(job.workspace, "counts", run=1).to_pylist()
    assert {(row["id"], row["term"], row["count"]) for row in rows if row["field"] == "ta"} == expected
    assert {row["term"].split()[0] for row in rows if row["field"] == "mesh"} == {"Heading", "Broad"}


@pytest.mark.parametrize("method", METHODS)
def test_neighbours_equal_the_formula(job, method):
    formula, field = method.split("_")[0], method.split("_")[-1]
    counts, _ = formulas.count_matrix(exported(job.workspace, "counts", method, run=1), IDS, field)
    expected = formulas.scores(formula, counts, cut=0.4 if field == "ta" else 0.2)
    formulas.assert_top_k(exported(job.workspace, "neighbors", method, run=1), IDS, expected)


def test_pubmeds_lists_are_a_method(job):
    rows = exported(job.workspace, "neighbors", "pubmed", run=1).to_pylist()
    assert [(row["neighbor"], round(row["score"], 2)) for row in rows] == [("1008", 1), ("1016", 0.98)]


def test_the_planted_subjects_are_found(job):
    rows = exported(job.workspace, "clusters", "pmra", run=1).to_pylist()
    assert (
        len({(int(row["id"]) % 8, row["cluster"]) for row in rows})
        == len({row["cluster"] for row in rows})
        == 8
    )


def test_a_brought_clustering_is_scored_as_by_hand(job):
    found, rows = metrics(job, "mine"), CORPUS.to_pylist()
    grants = Counter(grant for row in rows for grant in row["grants"])
    together = Counter((grant, BROUGHT[row["id"]]) for row in rows[:200] for grant in row["grants"])
    citations = [(row["id"], cited) for row in rows for cited in row["references"]]
    assert found["coverage"]["value"] == pytest.approx(200 / 240)
    assert (found["clusters"]["value"], found["cluster_size"]["value"]) == (5, 40)
    herfindahl = sum(n**2 / grants[grant] for (grant, _), n in together.items()) / grants.total()
    assert found["herfindahl"]["value"] == pytest.approx(herfindahl)
    within = [a in BROUGHT and BROUGHT[a] == BROUGHT.get(b) for a, b in citations]
    assert found["citations_within"]["value"] == pytest.approx(np.mean(within))


def test_coherence_is_the_gain_over_random_clusters(job):
    counts, _ = formulas.count_matrix(exported(job.workspace, "counts", run=1), IDS, "ta")

    def divergence(clusters):
        return np.mean(
            [jensenshannon(row, counts[rows].sum(axis=0)) ** 2 for rows in clusters for row in counts[rows]]
        )

    chance = divergence(
        np.random.default_rng(0).permuted(np.tile(np.arange(240), (10, 1)), axis=1).reshape(-1, 30)
    )
    found = metrics(job, "pmra")["coherence"]
    assert found["value"] == pytest.approx(chance - divergence(np.arange(240).reshape(30, 8).T), abs=2e-3)
    assert found["low"] < found["value"] < found["high"]
    assert (found["independent"], metrics(job, "bm25_mesh")["coherence"]["independent"]) == (False, True)


def test_differences_are_paired(job):
    rows = exported(job.workspace, "comparisons", "pmra", run=1).to_pylist()
    herfindahl = {row["other"]: row for row in rows if row["metric"] == "herfindahl"}
    # Both find the planted clusters, so only unpaired resamples could tell them apart.
    assert (herfindahl["bm25_ta"]["low"], herfindahl["bm25_ta"]["high"]) == pytest.approx((0, 0), abs=1e-12)
    assert herfindahl["mine"]["low"] > 0


def test_other_tools_read_the_tables(job, tmp_path):
    (table := tmp_path / "documents").symlink_to(job.workspace / "tables" / "documents")
    subprocess.run(["cp", "-rL", table, tmp_path / "copy"], check=True)
    assert len(polars.read_delta(str(tmp_path / "copy"))) == 240
    assert duckdb.sql(f"select count(*) from '{tmp_path}/copy/*.parquet'").fetchall() == [(240,)]


def test_looking_needs_no_java(job, tmp_path):
    def look(*words):
        command = [sys.executable, "-m", "litatlas", *words, "--workspace", job.workspace]
        return subprocess.run(command, capture_output=True, text=True, check=True, env={"PATH": ""}).stdout

    status = json.loads(look("status", "--json"))
    assert (status["records_read"], status["stages"]["cluster"]["state"], status["tables"]["documents"]) == (
        240,
        "done",
        0,
    )
    look("export", "documents", "--to", tmp_path / "documents.parquet")
    assert pq.read_table(tmp_path / "documents.parquet")["id"].to_pylist() == IDS


def test_a_rerun_does_only_what_a_change_affects(job, litatlas):
    def rerun(*words):
        litatlas("run", "--workspace", job.workspace, "--until", "evaluate", *words)
        return last_steps(job)

    assert rerun() == set()
    assert status_of(Workspace(job.workspace))["run"] == 1
    write_corpus(job.corpus, CORPUS[::-1])
    assert rerun() == {"ingest/files", "ingest/documents"}
    assert rerun("--set", "similarity.pmra_mu=0.012") == {
        "similarity/pmra",
        "cluster/pmra",
        "evaluate/pmra",
        "evaluate",
    }
    assert rerun("--methods", "tfidf_ta") == {"evaluate"}


def truncated(folder):
    path = write_nlm(folder, 1, map(article, CORPUS.to_pylist()))
    path.write_bytes(path.read_bytes()[:-2000])
    return [folder]


def with_wrong_md5(folder):
    path = write_nlm(folder, 1, [article(CORPUS.to_pylist()[0])])
    path.with_name(f"{path.name}.md5").write_text(f"MD5({path.name})= {'0' * 32}\n")
    return [folder]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (truncated, "pubmed25n0001.xml.gz: is a truncated"),
        (with_wrong_md5, "pubmed25n0001.xml.gz"),
        (lambda folder: [folder / "nowhere"], "nowhere: no such file"),
        (lambda _: ["--set", "cluster.sise=3"], "Did you mean `cluster.size`"),
        (lambda folder: [write_nlm(folder, 1, [])], "The corpus is empty"),
        (lambda _: ["--set", "ingest.first_year=2100"], "240 filtered (first_year)"),
        (
            lambda folder: [
                write_corpus(folder / "a.parquet", CORPUS.drop_columns("mesh")),
                "--methods",
                "bm25_mesh",
            ],
            "needs MeSH",
        ),
    ],
)
def test_a_fault_gives_one_message_and_leaves_the_results(
    job, spark, tmp_path, capsys, monkeypatch, arguments, says
):
    from litatlas.cli import main

    before = (
        exported(job.workspace, "documents"),
        exported(job.workspace, "clusters"),
        Workspace(job.workspace).manifest.request,
    )
    monkeypatch.setattr(
        sys, "argv", ["litatlas", "run", "--workspace", *map(str, [job.workspace, *arguments(tmp_path)])]
    )
    with pytest.raises(SystemExit) as stop:
        main()
    [message] = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("ingest/")]
    assert (stop.value.code, message[:7]) == (2, "Error: ")
    assert says in message
    assert before == (
        exported(job.workspace, "documents"),
        exported(job.workspace, "clusters"),
        Workspace(job.workspace).manifest.request,
    )
    assert json.loads((job.workspace / "runs" / "latest.json").read_text())["outcome"] == "failed"


def test_after_the_faults_there_is_nothing_to_redo(job, litatlas):
    litatlas("run", "--workspace", job.workspace, "--until", "evaluate")
    assert last_steps(job) == set()


def test_without_java_the_message_says_how_to_install_it(tmp_path):
    command = [
        sys.executable,
        "-m",
        "litatlas",
        "run",
        write_corpus(tmp_path / "a.parquet"),
        "-w",
        tmp_path / "w",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False, env={"PATH": ""})
    assert result.returncode == 2
    assert "apt install openjdk-25" in result.stderr
