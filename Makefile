PYTHON ?= python3
BIN := .venv/bin
EXTRAS :=

.PHONY: demo test slow-test benchmark-peers

demo: .venv/.installed
	$(BIN)/litatlas demo

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q

slow-test: .venv/.dev
	$(BIN)/pytest -q -m slow

benchmark-peers: .venv/.benchmarks

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "litatlas needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.dev: EXTRAS := [dev]
.venv/.benchmarks: EXTRAS := [benchmarks]
.venv/.installed .venv/.dev .venv/.benchmarks: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.$(EXTRAS)'
	@$(BIN)/python -m compileall -q lib
	@touch $@
