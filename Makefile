PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test check benchmark

demo: .venv/.installed
	$(BIN)/inklay demo

test: .venv/.developing
	$(BIN)/pytest -n 2 --dist loadfile -rs

check: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.developing
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

# The browser tests skip, and say so, where there is no Chromium and none can be fetched.
.venv/.developing: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --editable '.[dev,train]'
	-command -v chromium || $(BIN)/playwright install chromium
	touch $@
