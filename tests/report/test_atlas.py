"""One labelled workspace, read in every way that a user can."""

import csv
import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from litatlas.api import Atlas, InputError
from litatlas.report.files import write_table
from litatlas.report.similar.matches import leading_terms
from litatlas.report.similar.paper import related_to_paper
from litatlas.report.similar.showing import show_related
from litatlas.report.similar.text import related_to_file
from litatlas.report.tables import export_table
from litatlas.sources.formats.ris import read_ris
from litatlas.workspace.store import Workspace
from tests.workspaces import planted_corpus, sets, write_corpus

SUBJECTS, DOCUMENTS = 30, 450
FORGED = "a\nER  - \n\nTY  - JOUR\rTI  - forged\u2028ER  - "


@pytest.fixture(scope="module")
def corpus():
    rows = planted_corpus(DOCUMENTS, SUBJECTS).to_pylist()
    for number, row in enumerate(rows):
        row |= {
            "doi": f"10.1000/p{number}",
            "Screening note": f"n{number}" if number % 2 else None,
            "Cluster": "mine",
        }
        row["funders"] = ["Acme"] * (number % 4 == 0)
        if number % SUBJECTS == 1:
            row["year"] = 2019
    return pa.Table.from_pylist(rows)


@pytest.fixture(scope="module")
def workspace(litatlas, corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("atlas")
    (folder / "grants.csv").write_text(
        "Project Number,PMID\n5R01HL060003-02,\nHL 60003,1004\nR01 CA123456,\n"
    )
    (folder / "mine.csv").write_text("id,cluster\n1000,7\n1030,7\n1001,5000\n")
    settings = sets(
        shard_size=300,
        cluster__size=15,
        report__grants=folder / "grants.csv",
        evaluate__clusterings__mine=folder / "mine.csv",
    )
    path = write_corpus(folder / "corpus.parquet", corpus)
    litatlas("run", path, "--workspace", folder / "w", "--methods", "tfidf_mesh,tfidf_ta", *settings)
    return Workspace(folder / "w")


@pytest.fixture(scope="module")
def atlas(workspace):
    return Atlas(workspace.root.uri)


def test_facts_agree_with_the_papers(atlas):
    papers, labels = atlas.table("papers").to_pylist(), atlas.table("labels", "tfidf_ta").to_pylist()
    groups = {(level, paper[level]) for paper in papers for level in ("cluster", "area")}
    assert [(row["level"], row["cluster"]) for row in labels] == sorted(
        groups, key=lambda g: (g[0] == "area", g[1])
    )
    for row in labels:
        members = [paper for paper in papers if paper[row["level"]] == row["cluster"]]
        assert row["size"] == len(members)
        assert {paper[f"{row['level']}_label"] for paper in members} == {row["label"]}
        assert {paper["area" if row["level"] == "cluster" else "field"] for paper in members} == {
            row["parent"]
        }
        assert list(zip(row["years"], row["year_sizes"], strict=True)) == sorted(
            Counter(p["year"] for p in members).items()
        )
        for facet, values in (
            ("journal", [p["journal"] for p in members]),
            ("funder", [f for p in members for f in p["funders"] or []]),
        ):
            commonest = sorted(Counter(values).items(), key=lambda item: (-item[1], item[0]))
            assert list(zip(row[f"{facet}s"], row[f"{facet}_sizes"], strict=True)) == commonest
        assert len(row["central"]) == 5
        assert set(zip(row["central"], row["central_titles"], strict=True)) <= {
            (p["id"], p["title"]) for p in members
        }


def test_labels_name_the_planted_subject_and_its_growth(atlas):
    clusters = [row for row in atlas.table("labels", "tfidf_ta").to_pylist() if row["level"] == "cluster"]
    for row in clusters:
        subject = (int(row["central"][0]) - 1000) % SUBJECTS
        assert f"s{subject}w" in row["label"]
        assert "common" not in row["terms"][0]
    fastest = max(clusters, key=lambda row: row["growth"])
    assert (fastest["years"], fastest["trend"]) == ([2019], "growing")


def test_a_brought_clustering_is_labelled_and_a_lone_paper_lends_its_title(atlas):
    pair, alone = atlas.table("labels", "mine").to_pylist()
    assert (pair["cluster"], pair["size"], alone["cluster"], alone["central"]) == (7, 2, 5000, ["1001"])
    assert alone["label"] == alone["central_titles"][0]


def test_ties_count_the_links_between_clusters(atlas):
    cluster = {row["id"]: row["cluster"] for row in atlas.table("clusters", "tfidf_mesh").to_pylist()}
    links = Counter(
        tuple(sorted([cluster[row["id"]], cluster[row["neighbor"]]]))
        for row in atlas.table("neighbors", "tfidf_mesh").to_pylist()
        if row["rank"] <= 10 and cluster[row["id"]] != cluster[row["neighbor"]]
    )
    found = [tuple(row.values()) for row in atlas.table("vosviewer_network", "tfidf_mesh").to_pylist()]
    assert all(links[source, target] == strength for source, target, strength in found)
    assert max(strength for *_, strength in found) == max(links.values())


def test_a_table_too_long_for_a_sheet_is_refused_unwritten(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("litatlas.report.formats.sheets._SHEET_ROWS", DOCUMENTS)
    monkeypatch.setattr("litatlas.report.tables.write_table", None)
    for name in "papers", "neighbors":
        with pytest.raises(InputError, match="A sheet holds 450 rows"):
            export_table(workspace.published(), name, None, tmp_path / "a.xlsx")


def test_papers_carry_the_users_columns(atlas, corpus):
    papers = atlas.table("papers").sort_by("id")
    assert papers.select(atlas.table("documents").column_names) == atlas.table("documents").sort_by("id")
    assert papers["Screening note"].to_pylist() == corpus["Screening note"].to_pylist()
    assert set(papers["own_Cluster"].to_pylist()) == {"mine"}
    assert papers["cluster"] == atlas.table("clusters", "tfidf_ta").sort_by("id")["cluster"]


def test_papers_of_a_workspace_with_trends_alone(litatlas, tmp_path):
    litatlas(
        "trends", write_corpus(tmp_path / "c.parquet"), "--workspace", tmp_path / "w", *sets(trends__themes=3)
    )
    atlas = Atlas(tmp_path / "w")
    papers = atlas.table("papers")
    pooled = [
        row for row in atlas.table("theme_members").to_pylist() if row["period"] is row["journal"] is None
    ]
    assert {row["id"]: row["theme"] for row in papers.to_pylist()} == {
        row["id"]: row["theme"] for row in pooled
    }
    assert (papers["cluster"].null_count, len(papers["theme_label"].unique())) == (len(papers), 3)
    for name in ("labels", "unmatched_grants", "vosviewer"):
        with pytest.raises(InputError, match="This run has no"):
            atlas.table(name)


def test_ris_reads_back_and_no_value_forges_a_record(atlas, tmp_path):
    papers = atlas.table("papers")[:2]
    papers = papers.set_column(papers.column_names.index("title"), "title", pa.array([FORGED, "Plain"]))
    write_table(iter([papers]), tmp_path / "p.ris")
    text = (tmp_path / "p.ris").read_text()
    entries = list(read_ris(text.splitlines(), text))
    assert [entry["title"] for entry in entries] == [" ".join(FORGED.split()), "Plain"]
    assert [entry["doi"] for entry in entries] == papers["doi"].to_pylist()
    assert f"N1  - cluster_label: {papers['cluster_label'][0]}" in text


@pytest.mark.parametrize("name", ["l.ris", "l.json", "l.txt"])
def test_special_formats_refuse_other_tables(atlas, tmp_path, name):
    with pytest.raises(InputError, match="Only"):
        write_table(atlas.pieces("labels"), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_funders_view(atlas):
    papers = {paper["id"]: paper for paper in atlas.table("papers").to_pylist()}
    funded = {id_ for id_, paper in papers.items() if "HL060003" in (paper["grants"] or [])} | {"1004"}
    by_cluster = Counter(papers[id_]["cluster"] for id_ in funded)
    assert set(atlas.table("grant_papers")["id"].to_pylist()) == funded
    assert [
        (row["grant"], row["cluster"], row["share_of_grant"])
        for row in atlas.table("grant_clusters").to_pylist()
    ] == [("5R01HL060003-02", cluster, count / len(funded)) for cluster, count in by_cluster.most_common()]
    shares = [row for row in atlas.table("funder_shares").to_pylist() if row["level"] == "cluster"]
    assert all(row["share"] == by_cluster[row["cluster"]] / row["size"] for row in shares)
    unfunded = {
        row["cluster"] for row in atlas.table("unfunded_clusters").to_pylist() if row["level"] == "cluster"
    }
    assert unfunded == {paper["cluster"] for paper in papers.values()} - set(by_cluster)
    assert [(row["row"], row["grant"]) for row in atlas.table("unmatched_grants").to_pylist()] == [
        (3, "R01 CA123456")
    ]


def test_vosviewer_files_agree(atlas, tmp_path):
    for table, name in (
        ("vosviewer", "v.json"),
        ("vosviewer_map", "map.txt"),
        ("vosviewer_network", "net.txt"),
    ):
        write_table(atlas.pieces(table, "tfidf_mesh"), tmp_path / name)
    network = json.loads((tmp_path / "v.json").read_text())["network"]
    items = list(csv.DictReader((tmp_path / "map.txt").read_text().splitlines(), delimiter="\t"))
    assert [(int(item["id"]), item["label"], int(item["weight<Documents>"])) for item in items] == [
        (item["id"], item["label"], item["weights"]["Documents"]) for item in network["items"]
    ]
    colour = {row["cluster"]: row["label"] for row in network["clusters"]}
    assert list(colour) == list(range(1, len(colour) + 1))
    areas = {
        (paper["cluster"], paper["area_label"]) for paper in atlas.table("papers", "tfidf_mesh").to_pylist()
    }
    assert {(item["id"], colour[item["cluster"]]) for item in network["items"]} == areas
    pairs = [
        tuple(map(int, line.split("\t")[:2])) for line in (tmp_path / "net.txt").read_text().splitlines()
    ]
    assert (
        pairs
        == sorted(set(pairs))
        == [(link["source_id"], link["target_id"]) for link in network["links"]]
        != []
    )
    assert all(source < target for source, target in pairs)


@pytest.mark.parametrize("name", ["1007", " PMID: 1007", "10.1000/P7", "https://doi.org/10.1000/p7"])
def test_similar_gives_the_stored_neighbours(atlas, name):
    stored = [row for row in atlas.table("neighbors", "tfidf_ta").to_pylist() if row["id"] == "1007"]
    found = atlas.similar(name).to_pylist()
    assert [(row["id"], row["score"]) for row in found] == [(row["neighbor"], row["score"]) for row in stored]


def test_the_terms_shown_add_most_to_the_score(atlas):
    counts = atlas.table("counts", "tfidf_ta").to_pylist()
    df = Counter(row["term"] for row in counts)
    [match] = atlas.similar(1007)[:1].to_pylist()
    ours, theirs = (
        {
            row["term"]: row["count"] * np.log(DOCUMENTS / df[row["term"]])
            for row in counts
            if row["id"] == id_
        }
        for id_ in ("1007", match["id"])
    )
    shares = {term: ours[term] * theirs[term] for term in ours.keys() & theirs}
    assert [shares[term] for term in match["terms"]] == pytest.approx(
        sorted(shares.values(), reverse=True)[:6]
    )


def test_kinds_of_term_are_shown_as_a_reader_would_say_them():
    terms = [
        "tau",
        "title:tau",
        "kinase",
        "glycogen",
        "glycogen synthase",
        "synthase",
        "cites:12",
        "mesh:Mice",
    ]
    shown = leading_terms(terms, [3, 3, 5, 4, 1, 2, 1.5, 0.5])
    assert shown == ["tau", "kinase", "glycogen synthase", "citation of 12", "Mice"]


def test_a_papers_own_text_finds_it_and_then_its_neighbours(atlas):
    [paper] = [row for row in atlas.table("papers").to_pylist() if row["id"] == "1007"]
    text = f"{paper['title']}. {paper['abstract']}"
    found, stored = atlas.similar_to_text(text), atlas.similar("1007")
    assert found["id"].to_pylist() == ["1007", *stored["id"].to_pylist()[:-1]]
    assert found["score"].to_pylist()[1:] == pytest.approx(stored["score"].to_pylist()[:-1], rel=1e-5)
    [placed] = atlas.place([text]).to_pylist()
    assert (placed["cluster"], placed["cluster_label"]) == (paper["cluster"], paper["cluster_label"])
    assert 0.5 < placed["support"] <= 1


def test_a_table_of_texts_keeps_every_row_and_column(workspace, tmp_path):
    (tmp_path / "t.csv").write_text(
        "Ref #,Project Title,Summary,Area\n007,s3w1,s3w2 s3w1,north\n8,,unheard of,\n9,,,\n"
    )
    table, notes = related_to_file(workspace, str(tmp_path / "t.csv"))
    assert table.column_names[:5] == ["Ref #", "Project Title", "Summary", "own_Area", "cluster"]
    first, *lost = table.to_pylist()
    assert (first["Ref #"], first["own_Area"], "s3w" in first["cluster_label"]) == ("007", "north", True)
    assert {(int(id_) - 1000) % SUBJECTS for id_ in first["related"]} == {3}
    assert [(row["cluster"], row["related"]) for row in lost] == [(None, [])] * 2
    assert "2 of 3" in notes[0]


def test_what_similar_cannot_do_is_said(atlas):
    assert atlas.place(["unheard of"])["cluster"].to_pylist() == [None]
    for call, message in [
        (lambda: atlas.similar("999"), "No paper"),
        (lambda: atlas.similar("1007", "som_mesh"), "no lists"),
        (lambda: atlas.similar("1007", "pmra"), "only for tfidf_mesh, tfidf_ta"),
        (lambda: atlas.similar_to_text(" "), "empty"),
        (lambda: atlas.similar_to_text("s1w1", "lsa_ta"), "sparse method"),
        (lambda: atlas.similar_to_text("s1w1", "tfidf_mesh"), "MeSH headings alone"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_the_terminal_shows_titles_as_text(workspace, capsys):
    related = related_to_paper(workspace, "1007")
    best = related.matches[:1]
    best = best.set_column(best.column_names.index("title"), "title", pa.array(["[red]\x1b[2J\nx"]))
    show_related(related._replace(matches=best))
    shown = capsys.readouterr().out
    assert "[red] [2J x" in shown
    assert related.places["cluster_label"][0].as_py() in shown


def test_similar_loads_no_kernel_and_no_spark(workspace):
    code = (
        f"import sys, litatlas.api as a; a.Atlas({workspace.root.uri!r}).similar(1007); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numba", "pyspark"} & set(loaded)
