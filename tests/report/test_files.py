import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litatlas.errors import InputError
from litatlas.report.files import write_table
from litatlas.report.formats.json_lines import write_jsonl

TITLES = ["=1+1", "{=1+1}", "@x", "-5 °C", "http://example.org", "<r>bold</r>", 'two\n"lines"']
TABLE = pa.table({"title": TITLES, "=mine": [-1, None, *range(5)], "mesh": [["A", "B"], None, *[[]] * 5]})
CELLS = {
    'a "text"': st.text(),
    "texts": st.lists(st.none() | st.text('a"\\\n'), max_size=3),
    "whole": st.integers(-(2**63), 2**63 - 1),
    "real": st.floats(allow_nan=False, allow_infinity=False, width=32),
    "flag": st.booleans(),
}
KINDS = pa.schema(
    zip(CELLS, [pa.string(), pa.list_(pa.string()), pa.int64(), pa.float32(), pa.bool_()], strict=True)
)


def written(path):
    assert write_table(iter([TABLE[:2], TABLE[2:]]), path) == len(TABLE)
    return path


def test_parquet_and_json_lines_are_exact(tmp_path):
    assert pq.read_table(written(tmp_path / "a.parquet")).to_pylist() == TABLE.to_pylist()
    assert list(map(json.loads, written(tmp_path / "a.jsonl").read_text().splitlines())) == TABLE.to_pylist()


@given(st.lists(st.tuples(*(st.none() | cell for cell in CELLS.values()))))
def test_json_lines_read_back_with_their_types(rows):
    table = pa.Table.from_pylist([dict(zip(CELLS, row, strict=True)) for row in [[None] * 5, *rows]], KINDS)[
        1:
    ]
    file = pa.BufferOutputStream()
    write_jsonl(file, KINDS, [table])
    found = [json.loads(line) for line in file.getvalue().to_pybytes().splitlines()]
    assert repr(found) == repr(table.to_pylist())


def test_json_lines_have_null_for_what_json_cannot_hold(tmp_path):
    write_table(iter([pa.table({"x": [float("nan"), float("-inf")]})]), tmp_path / "a.jsonl")
    assert (tmp_path / "a.jsonl").read_text() == '{"x": null}\n' * 2


def test_a_path_that_cannot_be_written_is_the_users_fault(tmp_path):
    (tmp_path / "a.csv").mkdir()
    (tmp_path / "file").touch()
    for name, says in ("a.csv", "is a folder"), ("file/a.csv", "Cannot write"):
        with pytest.raises(InputError, match=says):
            written(tmp_path / name)


def test_no_csv_cell_is_a_formula(tmp_path):
    with written(tmp_path / "new" / "a.CSV").open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows[:2] == [["title", "'=mine", "mesh"], ["'=1+1", "-1", "A; B"]]
    assert [row[0] for row in rows[3:]] == ["'@x", "'-5 °C", *TITLES[4:]]


def test_xlsx_text_stays_text(tmp_path):
    header, *rows = openpyxl.load_workbook(written(tmp_path / "a.xlsx")).active.rows
    assert [row[0].value.rstrip() for row in rows] == TITLES
    assert {(cell.data_type, cell.hyperlink) for cell in (*header, *(row[0] for row in rows))} == {
        ("s", None)
    }
    assert rows[0][1].value == -1


@pytest.mark.parametrize(("name", "says"), [("a.xlsx", "1,048,576 rows"), ("a.doc", r"\.parquet")])
def test_a_refusal_leaves_the_old_file(tmp_path, name, says):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=says):
        write_table(iter([pa.table({"n": pa.nulls(1_048_576)})]), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_null_item_leaves_the_rest_of_its_list(tmp_path):
    lists = pa.chunked_array([[["cut off"], ["x", None], None], [[None], [None, "y", None, "z"]]])[1:]
    table = pa.table({"n": range(4), "mesh": lists})
    for name in "a.csv", "a.xlsx":
        write_table(iter([table]), tmp_path / name)
    assert (tmp_path / "a.csv").read_text().splitlines()[1:] == ['0,"x"', "1,", '2,""', '3,"y; z"']
    cells = [cell.value or "" for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["B"]]
    assert cells == ["mesh", "x", "", "", "y; z"]
