import pyarrow as pa
import pytest

from litatlas.errors import InputError
from litatlas.sources.user_tables import normalise_ids, read_user_table


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "side.txt").write_text(text)
        return str(tmp_path / "side.txt")

    return save


@pytest.mark.parametrize(
    "text",
    [
        "My clusters\n\nPMID;Group;Long Name\n12; 3 ;\n",
        '{"PubMed ID": 12, "group": 3.0, "long-name": null}',
        "id\tcluster\tlong_name\n12\t3\n",
    ],
)
def test_text_columns_under_our_names(saved, text):
    table = read_user_table(saved(text), ["id", "cluster"], {"cluster": ["group"]})
    assert table.to_pylist() == [{"id": "12", "cluster": "3", "long_name": None}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pmid,kind\n1,2\n", "has no column cluster. Its columns are: pmid, kind"),
        ("id,cluster\n1,2\n3,4,5\n", "row 2: 3 cells"),
        ("TY  - JOUR\nER  -\n", "is RIS, but a table is needed"),
    ],
)
def test_faults_name_the_file(saved, text, message):
    with pytest.raises(InputError, match=rf"side\.txt: {message}"):
        read_user_table(saved(text), ["id", "cluster"])


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_user_table(str(tmp_path / "absent.csv"), ["id"])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((text, "1234") for text in ("1234", " PMID: 1234", "1234.0", "1,234", "１２３４")),
        ("https://pubmed.ncbi.nlm.nih.gov/1234/", "1234"),
        *((text, "doi:10.1000/a") for text in ("10.1000/A", "doi:10.1000/a", "https://doi.org/10.1000/A")),
        ("Paper_7:12", "Paper_7:12"),
        ("", None),
    ],
)
def test_ids(written, expected):
    assert normalise_ids(pa.array([written])).to_pylist() == [expected]
