import json

import pyarrow as pa
from deltalake import write_deltalake

from litatlas.report.status import status_of
from litatlas.spark.inputs import list_remote
from litatlas.workspace.schemas.corpus import DOCUMENTS
from litatlas.workspace.store import Workspace
from tests.nlm import article, deletion, write_nlm
from tests.workspaces import exported, planted_corpus, sets, write_corpus

TITLE = "Growth of alpine ferns under drought and shade"


def ingested(litatlas, inputs, workspace, *options):
    litatlas("run", inputs, "--workspace", workspace, "--until", "ingest", *options)
    status = status_of(Workspace(workspace))
    fates = ("documents", "duplicates", "superseded", "deleted", "filtered", "rejected")
    assert status["records_read"] == sum(status[fate] for fate in fates)
    return status, {row["id"]: row for row in exported(workspace, "documents").to_pylist()}


def test_a_folder_of_mixed_formats_merges_into_one_corpus(litatlas, tmp_path):
    inputs, rows = tmp_path / "in", planted_corpus(12)
    write_nlm(
        inputs,
        1,
        [article({"id": 7, "title": TITLE, "year": 2001, "journal": "Fern Gazette"}), "<PubmedArticle/>"],
    )
    write_corpus(inputs / "a.parquet", rows[:4])
    write_deltalake(inputs / "table", rows[3:8], partition_by="year")
    (inputs / "b.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows[8:].to_pylist()))
    (inputs / "c.csv").write_text(
        f"Title,Year,DOI,Abstract,Journal\n{TITLE.upper()}.,2001,10.1000/FERN,Long text,FERN GAZETTE\n"
    )
    (inputs / "d.ris").write_text(
        "TY  - JOUR\nTI  - Another spelling\nDO  - https://doi.org/10.1000/fern\nER  - \n"
    )

    status, documents = ingested(litatlas, inputs, tmp_path / "w")
    assert (status["documents"], status["duplicates"], status["rejected"]) == (13, 3, 1)
    assert [documents["7"][name] for name in ("doi", "abstract", "journal")] == [
        "10.1000/fern",
        "Long text",
        "Fern Gazette",
    ]
    assert [documents[row["id"]]["year"] for row in rows.to_pylist()] == rows["year"].to_pylist()
    assert documents["1003"]["grants"] == ["HL060003"]
    merges = exported(tmp_path / "w", "duplicates").to_pylist()
    assert sorted((row["id"], row["source"][-5:]) for row in merges)[1:] == [("7", "c.csv"), ("7", "d.ris")]
    [reject] = exported(tmp_path / "w", "rejects").to_pylist()
    assert (reject["source"], reject["position"]) == (str(inputs / "pubmed25n0001.xml.gz"), 2)

    (inputs / "a.parquet").unlink()
    status, documents = ingested(litatlas, inputs, tmp_path / "w")
    assert (status["duplicates"], "1002" in documents, "1003" in documents) == (2, False, True)


def test_a_new_baseline_applies_as_updates_until_it_is_complete(litatlas, tmp_path):
    inputs, workspace = tmp_path / "in", tmp_path / "w"

    def articles(pmids, title):
        return [article({"id": pmid, "title": title}) for pmid in pmids]

    write_nlm(inputs, 1, articles(range(1, 31), "old"), year=24)
    write_nlm(inputs, 2, [deletion(*range(22, 31))], year=24)
    write_nlm(inputs, 1, articles(range(1, 11), "new"))
    status, documents = ingested(litatlas, inputs, workspace)
    assert (len(documents), documents["1"]["title"], documents["21"]["title"]) == (21, "new", "old")
    assert "2025 baseline is not complete" in status["notes"][0]

    write_nlm(inputs, 2, articles(range(11, 21), "new"))
    status, documents = ingested(litatlas, inputs, workspace)
    assert (sorted(map(int, documents)), status["superseded"]) == (list(range(1, 21)), 30)


def test_an_input_that_only_spark_can_reach(litatlas, spark, tmp_path):
    # Hadoop's view file system gives a local folder a URI that Python cannot open.
    spark.sparkContext._jsc.hadoopConfiguration().set(
        "fs.viewfs.mounttable.papers.link./in", (tmp_path / "in").as_uri()
    )
    write_nlm(tmp_path / "in", 1, [article({"id": 7, "title": TITLE})])
    write_corpus(tmp_path / "in" / "more [1].parquet", pa.table({"pmid": [8], "title": ["Moss"]}))
    assert len(list(list_remote(spark, "viewfs://papers/in/*.gz"))) == 1
    assert sorted(ingested(litatlas, "viewfs://papers/in", tmp_path / "w")[1]) == ["7", "8"]


def test_duplicates_are_found_across_shards_and_kept_through_a_night(litatlas, tmp_path):
    inputs, workspace = tmp_path / "in", tmp_path / "w"
    rows = [{"id": pmid, "title": f"{TITLE} in valley {pmid}", "year": 2001} for pmid in range(1, 41)]
    # Two PMIDs with one title stay apart, and a record that could be either joins neither.
    rows[1]["title"] = rows[0]["title"]
    write_nlm(inputs, 1, map(article, rows[:20]))
    write_nlm(inputs, 2, map(article, rows[20:]))
    (inputs / "own.csv").write_text(
        "Title,Year,Abstract\n" + "".join(f"{rows[n]['title']},2002,Own text\n" for n in (0, 9, 29))
    )
    options = sets(shard_size=10, nightly__min_documents=10)
    status, documents = ingested(litatlas, inputs, workspace, *options)
    assert (status["documents"], status["duplicates"]) == (41, 2)
    assert {id_ for id_, row in documents.items() if row["abstract"] and id_.isdigit()} == {"10", "30"}

    write_nlm(inputs, 3, [article(rows[9] | {"journal": "Fern Gazette"}), deletion(30)])
    status, documents = ingested(litatlas, inputs, workspace)
    assert Workspace(workspace).published().table(DOCUMENTS).patches == 1
    assert (documents["10"]["journal"], documents["10"]["abstract"]) == ("Fern Gazette", "Own text")
    assert (status["documents"], status["duplicates"], status["deleted"]) == (40, 1, 2)
