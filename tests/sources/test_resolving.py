import numpy as np
import pyarrow as pa
import pytest

from litatlas.errors import InputError
from litatlas.settings.ingest import IngestSettings
from litatlas.sources.filters import Filters
from litatlas.sources.id_lists import read_ids
from litatlas.sources.identity import identified, rows_named
from litatlas.sources.records import EVENTS, RECORD
from litatlas.sources.resolving import resolve
from litatlas.sources.revisions import order_files
from litatlas.stages.ingest.messages import refuse_shared_ids


def record(pmid, title, version=1, **more):
    return {"pmid": str(pmid), "title": title, "version": version, **more}


def deletion(pmid, version=1):
    return {"event": "deletion", "pmid": str(pmid), "version": version}


def batches_of(events):
    numbered = [{"position": number, "event": RECORD, **event} for number, event in enumerate(events, 1)]
    return pa.Table.from_pylist(numbered, EVENTS).to_batches()


def resolved(*files, journals=None, **settings):
    parts = [
        identified(batch).append_column("source", pa.repeat(str(number), len(batch)))
        for number, events in enumerate(files)
        for batch in batches_of(events)
    ]
    events = pa.concat_tables(parts)
    shuffled = events.take(np.random.default_rng(0).permutation(len(events)))
    documents, tally = resolve(
        shuffled, list(map(str, range(len(files)))), journals or {}, Filters.load(IngestSettings(**settings))
    )
    fates = ("documents", "duplicates", "superseded", "deleted", "filtered")
    assert sum(tally[fate] for fate in fates) == events["event"].to_pylist().count("record")
    return {row["id"]: row for row in documents.to_pylist()}, tally


def titles(*files, **settings):
    return {id_: row["title"] for id_, row in resolved(*files, **settings)[0].items()}


def test_later_events_win_and_a_deleted_pmid_may_return():
    first = [record(1, "old"), record(2, "gone"), record(3, "away"), record(4, "a"), record(4, "b")]
    files = first, [record(1, "new"), deletion(2), deletion(3), deletion(99)], [record(3, "back")]
    assert titles(*files) == {"1": "new", "3": "back", "4": "b"}
    assert (resolved(*files)[1]["superseded"], resolved(*files)[1]["deleted"]) == (2, 2)


def test_the_highest_version_that_survives_stands():
    versions = [record(1, "v10", 10), record(1, "v2", 2), record(1, "v1")]
    assert titles(versions) == {"1": "v10"}
    assert titles(versions, [deletion(1, 10)]) == {"1": "v2"}
    assert titles(versions, [deletion(1, 1)]) == {"1": "v10"}


def test_a_deletion_reaches_the_pmid_in_a_table():
    assert titles([deletion(1)], [record(1, "from a table", None), record(2, "other", None)]) == {
        "2": "other"
    }


@pytest.mark.parametrize("seed", range(20))
def test_random_histories_equal_a_replay(seed):
    random = np.random.default_rng(seed)
    events, state = [], {}
    for number in range(60):
        pmid, version = int(random.integers(1, 9)), int(random.integers(1, 4))
        if random.random() < 0.35:
            events.append(deletion(pmid, version))
            state.pop((pmid, version), None)
        else:
            events.append(record(pmid, f"t{number}", version))
            state[pmid, version] = f"t{number}"
    assert titles(events[:25], events[25:]) == {
        str(pmid): title for (pmid, _), title in sorted(state.items())
    }


def test_duplicates_merge_to_the_fullest_fields_in_either_order():
    first = record(1, "A title", None, abstract="short", grants=["a:1"], extra=[("note", "mine")])
    second = record(1, "A title", None, abstract="a longer one", year=2001, grants=["b:2"], mesh=["X"])
    for files in ([[first], [second]], [[second], [first]]):
        documents, tally = resolved(*files)
        kept = documents["1"]
        assert (kept["abstract"], kept["year"], kept["grants"]) == ("a longer one", 2001, ["b:2", "a:1"])
        assert kept["extra"] == [("note", "mine")]
        assert ([each["reason"] for each in kept["duplicates"]], tally["duplicates"]) == (["same PMID"], 1)


def test_two_articles_under_one_own_id_are_not_mixed():
    documents, tally = resolved(
        [
            {"id": "a", "title": "Ferns of Wales", "year": 1990},
            {"id": "a", "title": "Protein folding", "doi": "10.1/x", "journal": "J"},
        ]
    )
    assert (documents["a"]["title"], documents["a"]["year"], tally["id_clashes"]) == (
        "Protein folding",
        None,
        1,
    )


def test_an_id_is_the_pmid_else_the_doi_else_a_hash():
    ids = sorted(
        titles([record(5, "t", None, doi="10.1/a"), {"title": "t", "doi": "10.1/b"}, {"title": "t"}])
    )
    assert (ids[:2], ids[2][:5]) == (["5", "doi:10.1/b"], "hash:")


def test_the_checksum_follows_content_and_not_order():
    rows = [record(1, "a"), record(2, "b", mesh=[])]
    checksums = [
        resolved(each)[1]["checksum"]
        for each in (rows, [record(2, "b"), rows[0]], [rows[0], record(2, "b", year=2000)])
    ]
    assert checksums[0] == checksums[1] != checksums[2]


CORPUS = [
    record(1, "Mice and men", year=2003, languages=["eng"], abstract="x", mesh=["A", "B"], doi="10.1/a"),
    record(
        2, "Review of mice", year=2005, languages=["German"], publication_types=["Review"], references=["1"]
    ),
    record(3, "Correction", publication_types=["Published Erratum"]),
    record(4, None),
    record(5, "Undated", retracted=True),
]


@pytest.mark.parametrize(
    ("settings", "kept", "rule"),
    [
        ({}, "125", "exclude_publication_types"),
        ({"first_year": 2005}, "2", "first_year"),
        ({"last_year": 2003}, "1", "last_year"),
        ({"languages": ["ger"]}, "2", "languages"),
        ({"languages": ["English", "de"]}, "12", "languages"),
        ({"publication_types": ["review"]}, "2", "publication_types"),
        ({"exclude_publication_types": []}, "1235", "no text"),
        ({"require": ["abstract"]}, "1", "require abstract"),
        ({"min_mesh": 2}, "1", "min_mesh"),
        ({"min_references": 1}, "2", "min_references"),
        ({"titles": [r"\bMICE\b"]}, "12", "titles"),
        ({"exclude_titles": ["^review", "^undated$"]}, "1", "exclude_titles"),
    ],
)
def test_each_filter_is_counted(settings, kept, rule):
    documents, tally = resolved(CORPUS, **settings)
    assert "".join(sorted(documents)) == kept
    assert tally[f"filtered by {rule}"] > 0


@pytest.mark.parametrize(
    "text",
    ["2\nhttps://doi.org/10.1/A\n", "\ufeffPMID: 2\r\n\r\n10.1/a\r\n", "pmid,note\n1,x\n2,y\n", "1, 2"],
)
def test_id_lists_as_people_save_them(tmp_path, text):
    (path := tmp_path / "ids.txt").write_bytes(text.encode())
    assert sorted(titles(CORPUS, ids=str(path))) == ["1", "2"]
    assert sorted(titles(CORPUS, exclude_ids=str(path))) == ["5"]


def test_an_empty_list_excludes_nothing(tmp_path):
    (tmp_path / "ids.txt").write_text("\n")
    assert len(titles(CORPUS, exclude_ids=str(tmp_path / "ids.txt"))) == 3


def test_an_unknown_language_is_an_error():
    with pytest.raises(InputError, match="Englsh"):
        resolved(CORPUS, languages=["Englsh"])


def test_journals_are_respelt():
    documents, _ = resolved([record(1, "a", journal="J BIOL"), record(2, "b")], journals={"J BIOL": "J Biol"})
    assert [documents[id_]["journal"] for id_ in "12"] == ["J Biol", None]


def test_documents_answer_to_their_pmid_and_doi():
    documents = pa.table({"id": ["1", "own"], "pmid": ["1", None], "doi": [None, "10.1/b"]})
    assert rows_named(documents, pa.array(["PMID:1", "10.1/B", "own", "9", None])).tolist() == [
        0,
        1,
        1,
        -1,
        -1,
    ]


OLD = ["z/pubmed24n0001.xml.gz", "a/pubmed24n0002.xml.gz"]


def test_files_go_by_number_and_not_by_folder_or_argument():
    order = order_files(["update-10.xml", *OLD[::-1], "update-9.xml"], None)
    assert order == ([*OLD, "update-9.xml", "update-10.xml"], [])


@pytest.mark.parametrize(
    ("numbers", "share", "replaces", "says"),
    [
        ((1, 2), 0.95, True, "replaces"),
        ((1, 2), 0.94, False, "94.0%"),
        ((1, 3), 1, False, "0002 is missing"),
        ((2,), 1, False, "0001"),
    ],
)
def test_a_new_baseline_replaces_the_old_only_when_complete(numbers, share, replaces, says):
    new = [f"pubmed25n{number:04}.xml.gz" for number in numbers]
    order = order_files(new + OLD, lambda *_: share)
    assert order.paths == (new if replaces else OLD + new)
    assert says in order.notes[0]


@pytest.mark.parametrize(
    ("title", "year", "clashes"),
    [
        ("Galaxies in the halo of Andromeda and beyond", 2019, 1),
        ("The role of insulin in the heart", 2001, 1),
        (None, 2001, 1),
        ("Insulin in the liver: its role.", 2020, 0),
        (None, None, 0),
    ],
)
def test_content_words_and_years_tell_two_articles_under_one_id(title, year, clashes):
    first = {"id": "1", "title": "The role of insulin in the liver", "year": 2019}
    assert resolved([first], [{"id": "1", "title": title, "year": year}])[1]["id_clashes"] == clashes


def test_more_than_a_stray_few_clashes_stop_the_run():
    refuse_shared_ids(1, 10)
    refuse_shared_ids(10, 1000)
    with pytest.raises(InputError, match=r"11 of 1,000 records.*ingest\.columns\.id=none"):
        refuse_shared_ids(11, 1000)


def test_comments_in_a_list_of_ids(tmp_path):
    (path := tmp_path / "ids.txt").write_text("# kept\n1 # a review\n10.1000/a;2-#\n")
    assert read_ids(str(path)).to_pylist() == ["1", "doi:10.1000/a;2-#"]
