PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench generate

demo: .venv/installed
	@$(BIN)/raygate sandbox --policy examples/policies/demo.yaml -- sh examples/demo.sh

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

# The files that are derived from the code and the chart. A test fails if one is out of date.
generate: .venv/installed-dev
	$(BIN)/raygate explain --markdown > docs/rules.md
	$(BIN)/python scripts/generate_policy_schema.py
	$(BIN)/python scripts/generate_install.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed
