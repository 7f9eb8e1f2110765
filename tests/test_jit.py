import importlib
import sys

import pytest

from litatlas import jit

SOURCES = {
    "jit_constants": "STEP = 1\n",
    "jit_helpers": "from litatlas.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n",
    "jit_kernels": "from jit_constants import STEP\nfrom jit_helpers import double, kernel\n"
    "@kernel\ndef apply(x):\n    return double(x) + STEP\n",
}


@pytest.mark.parametrize(
    ("edited", "old", "new", "expected"),
    [("jit_constants", "1", "100", 110), ("jit_helpers", "2", "20", 101)],
)
def test_a_cached_kernel_follows_what_it_imports(tmp_path, monkeypatch, edited, old, new, expected):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)

    def result(sources):
        """As a new process would find it."""
        jit._source_hash.cache_clear()
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("jit_kernels").apply(5)

    assert result(SOURCES) == 11
    assert result(SOURCES | {edited: SOURCES[edited].replace(old, new)}) == expected
