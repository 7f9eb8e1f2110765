from pathlib import Path

import pytest

from litatlas.config import Request
from litatlas.errors import InputError
from litatlas.methods.registry import methods_named


def settings(*assignments):
    return Request().updated([], None, assignments).settings()


def test_values_as_people_type_them():
    found = settings(
        "cluster.size = 50",
        'trends.periods=["1970-1979","1980-1989"]',
        "ingest.languages=[eng,ger]",
        "tokenize.stop_words=patient",
        "ingest.exclude_titles=^a{1,2}",
        "ingest.columns.abstract=Long text",
        "spark.conf.spark.ui.enabled=true",
    )
    assert (found.cluster.size, found.trends.periods) == (50, ["1970-1979", "1980-1989"])
    assert (found.ingest.languages, found.tokenize.stop_words) == (["eng", "ger"], ["patient"])
    assert (found.ingest.exclude_titles, found.ingest.columns) == (["^a{1,2}"], {"abstract": "Long text"})
    assert found.spark.conf == {"spark.ui.enabled": "true"}


def test_numbers_for_the_topic_models_need_no_brackets():
    found = settings("topics.sizes=10,20", "topics.sweeps=50").topics
    assert (list(found.sizes), list(found.sweeps)) == ([10, 20], [50])


@pytest.mark.parametrize(
    ("assignment", "says"),
    [
        ("cluster.sise=50", "Did you mean `cluster.size`"),
        ("neighbors=5", "Did you mean `similarity.neighbors`"),
        ("cluster.size=big", "cluster.size cannot be 'big'"),
        ("cluster.size=0", "cluster.size cannot be 0"),
        ("cluster.size", "KEY=VALUE"),
        ("ingest.titles=(", "ingest.titles"),
        ("ingest.columns.abstrct=X", "abstrct"),
    ],
)
def test_a_bad_setting_is_named(assignment, says):
    with pytest.raises(InputError, match=says):
        settings(assignment)


def test_layers(tmp_path):
    (file := tmp_path / "a.toml").write_text(
        '\ufeffseed = 3\n[cluster]\nsize = 40\n[ingest]\nids = "ids.txt"'
    )
    request = (
        Request().updated(["in"], None, ["cluster.size=10", "cluster.edges=5"]).updated([], file, ["seed=4"])
    )
    found = request.settings()
    assert (found.cluster.size, found.cluster.edges, found.seed) == (40, 5, 4)
    assert (request.inputs, found.ingest.ids) == ([str(Path.cwd() / "in")], str(tmp_path / "ids.txt"))
    assert request.updated([], None, ["seed="]).settings().seed == 3
    file.write_text("")
    assert request.updated([], file, []).settings().cluster.size is None


@pytest.mark.parametrize(
    ("text", "says"), [("[clustr]\nsize = 1", "cluster.size"), ("size 5", "not valid TOML")]
)
def test_a_bad_file_is_named(tmp_path, text, says):
    (file := tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=says):
        Request().updated([], file, []).settings()


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parents[1].glob("conf/*.toml")), ids=lambda file: file.name
)
def test_the_shipped_files_load(file):
    assert Request().updated([], file, []).settings() != settings()


def test_credentials_are_not_remembered():
    given = [
        "spark.conf.spark.hadoop.fs.s3a.secret.key=x",
        "spark.maven_repository=https://me:x@example.org/m",
        "spark.cores=1",
    ]
    assert Request().updated([], None, given).as_json()["from_options"] == {"spark.cores": 1}


def test_trends_follow_their_settings_until_turned_off():
    assignments = [], ["trends.themes=5"], ["trends.themes=5", "trends.enabled=false"]
    assert [Request().updated([], None, each).wants_trends for each in assignments] == [False, True, False]


def test_methods():
    assert len(methods_named(["paper", "pmra"])) == 9
    with pytest.raises(InputError, match="Did you mean `bm25_ta`"):
        methods_named(["bm25ta"])
