import json

import pyarrow as pa
import pytest

from litatlas.report.html.document import encoded
from litatlas.report.html.provenance import shown_notes, shown_settings
from litatlas.report.html.results import records
from litatlas.report.html.site import Site
from litatlas.settings.tree import Settings
from litatlas.workspace.storage import Folder


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_no_text_can_end_the_element_that_holds_it():
    text = "</script><!-- <script> \u2028 é"
    assert "<" not in encoded([text])
    assert json.loads(encoded([text])) == [text]


def test_what_json_cannot_hold_becomes_null():
    rows = pa.table({"value": [1.5, float("nan"), float("inf"), None]})
    assert [row["value"] for row in records(rows)] == [1.5, None, None, None]


def test_the_old_report_stays_whole_until_the_new_one_replaces_it(tmp_path):
    old, new, small = (Site(Folder(str(tmp_path)), edition) for edition in ("a", "b", None))
    old.publish({"title": "Old"}, old.put("part", 1))
    page = (tmp_path / "index.html").read_bytes()
    (tmp_path / "figure.svg").write_text("the user's own")

    inside = new.put("part", 2)
    with pytest.raises(ValueError, match="JSON"):
        new.publish({"title": "New", "broken": float("nan")}, inside)
    assert (tmp_path / "index.html").read_bytes() == page
    assert files_in(tmp_path) == ["data-a/part.js", "data-b/part.js", "figure.svg", "index.html"]

    new.publish({"title": "New"}, inside)
    assert files_in(tmp_path) == ["data-b/part.js", "figure.svg", "index.html"]
    small.publish({"title": "Small"}, small.put("part", 3))
    assert files_in(tmp_path) == ["figure.svg", "index.html"]


def test_settings_show_what_was_changed_and_nothing_of_sparks():
    settings = Settings.model_validate(
        {"seed": 7, "spark": {"conf": {"spark.hadoop.fs.s3a.secret.key": "hush"}}}
    )
    shown = shown_settings(settings)
    assert [(row["key"], row["value"]) for row in shown if row["changed"]] == [("seed", "7")]
    assert "hush" not in encoded(shown)


def test_the_page_names_files_without_their_folders():
    settings = Settings.model_validate(
        {
            "report": {"grants": "/home/me/Our Grants/g.csv"},
            "evaluate": {"clusterings": {"own": "/home/me/c.csv"}},
        }
    )
    assert [row["value"] for row in shown_settings(settings) if row["changed"]] == [
        '{"own": "c.csv"}',
        '"g.csv"',
    ]
    notes = {
        "No records in /home/me/My Files/a b.ris and 2 more files.": "No records in a b.ris and 2 more files.",
        "/home/me/Our Grants/g.csv: 3/4 rows and/or more": "g.csv: 3/4 rows and/or more",
        "Passed over /srv/old/x.tmp, s3a://store/in/y.csv.": "Passed over x.tmp, y.csv.",
    }
    paths = ["/home/me/My Files/a b.ris", "s3a://store/in/z.csv"]
    assert shown_notes(notes, paths, settings) == list(notes.values())
