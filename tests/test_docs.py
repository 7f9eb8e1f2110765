"""The manual names what exists. `python -m tests.test_docs` rewrites the table of settings."""

import json
import re
from pathlib import Path

import pytest

from litatlas.report.tables import EXPORTS
from litatlas.settings.tree import setting_fields

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SETTINGS = ROOT / "docs" / "settings.md"
HEADER = "| Setting | Default | Meaning |\n| --- | --- | --- |\n"


def settings_table():
    def shown(default):
        return "" if default in (None, [], {}) else f"`{json.dumps(default, ensure_ascii=False)}`"

    rows = (
        f"| `{key}` | {shown(info.get_default(call_default_factory=True))} | {info.description} |\n"
        for key, info in setting_fields()
    )
    return HEADER + "".join(rows)


def test_the_table_of_settings_is_current():
    assert SETTINGS.read_text().endswith(settings_table())


def test_every_export_is_described():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in EXPORTS if not re.search(rf"[` ]{name}[` ]", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


if __name__ == "__main__":
    SETTINGS.write_text(SETTINGS.read_text().partition(HEADER)[0] + settings_table())
