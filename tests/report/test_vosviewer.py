import csv
import json
from types import SimpleNamespace

import pyarrow as pa

from litatlas.report.tables import export_table
from litatlas.workspace.schemas.atlas import LABELS
from litatlas.workspace.schemas.layout import LAYOUT
from litatlas.workspace.store import View, Workspace

HOSTILE = '=1+1\t<html><img src=x onerror="alert(1)">\n2'


def written(folder, table, name, clusters, text):
    """The export of a flat clustering, with no years, whose clusters are all called `text`."""
    workspace, tables = Workspace(folder / "w"), {}
    described = {"label": text, "terms": [text], "central_titles": [text, None], "x": 0.5, "y": 1.0}
    rows = [{"level": "cluster", "cluster": n, "size": n + 1, **described} for n in range(clusters)]
    for kind in (LABELS.of("mine"), LAYOUT.of("mine")):
        workspace.overwrite(kind, pa.Table.from_pylist(rows, kind.schema))
        tables[kind.name] = workspace.latest_version(kind)
    view = View(workspace, {"report": SimpleNamespace(tables=tables)})
    export_table(view, table, None, folder / name)
    return (folder / name).read_text()


def test_markup_and_formulas_stay_text(tmp_path):
    lines = written(tmp_path, "vosviewer_map", "map.txt", 2, HOSTILE).splitlines()
    assert [line.count("\t") for line in lines] == [6] * 3
    item = next(csv.DictReader(lines, delimiter="\t"))
    assert item["label"].startswith("'=1+1 ‹html›")
    assert "<img" not in item["description"]
    assert "&lt;img" in item["description"]
    assert "<img" not in written(tmp_path, "vosviewer", "v.json", 2, HOSTILE)


def test_colours_stop_at_a_thousand(tmp_path):
    network = json.loads(written(tmp_path, "vosviewer", "v.json", 1200, "x"))["network"]
    assert [item["cluster"] for item in network["items"]] == [1000] * 201 + list(range(999, 0, -1))
    assert network["clusters"][-1] == {"cluster": 1000, "label": "Smaller groups"}


def test_no_clusters(tmp_path):
    network = json.loads(written(tmp_path, "vosviewer", "v.json", 0, "x"))["network"]
    assert network == {"items": [], "links": [], "clusters": []}
