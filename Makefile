PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test lint bench docs

check: .venv/installed
	$(BIN)/exactcert check

test: lint
	$(BIN)/pytest -n auto --hypothesis-seed=0

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ONLY)

docs: .venv/installed
	$(BIN)/exactcert check --list --markdown > docs/claims.md

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
