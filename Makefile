PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test yosys lint floors bench docs gpu population mutants

check: .venv/runnable
	$(BIN)/exactcert check

# There is a worker for each core already, and PyTorch's threads would spin while they wait for one.
test floors: export OMP_NUM_THREADS = 1
# Many tests start a new Python, which should not compile the package again each time.
unexport PYTHONDONTWRITEBYTECODE

# One test runs the whole of `exactcert check`, so the claims are not also run one by one.
TESTS := pytest -n auto --dist worksteal --hypothesis-seed=0 -k "not test_the_claim_holds"

test: .venv/installed
	$(MAKE) --no-print-directory --jobs 2 lint yosys
	$(BIN)/$(TESTS)

# Its first run compiles it, which can use the core that mypy leaves idle.
yosys: .venv/installed
	$(BIN)/exactcert eval examples/approximate_adder.v 0000000100000001

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# The tests, on the oldest release that pyproject.toml allows of each library that users install.
floors:
	$(PYTHON) -m venv --clear .venv-floors
	sed -nE '/^dependencies/,/^cuda/ s/.*"([a-z0-9-]+)(\[.*\])?>=([^",]+).*/\1==\3/p' pyproject.toml > .venv-floors/floors.txt
	.venv-floors/bin/pip install --quiet --constraint .venv-floors/floors.txt --editable ".[dev]"
	.venv-floors/bin/$(TESTS)

bench: .venv/installed
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ONLY)

mutants: .venv/installed
	$(BIN)/pip install --quiet --editable ".[mutants]"
	$(BIN)/python -m benchmarks.proof_mutants
	$(BIN)/python -m benchmarks.mutants verdicts
	$(BIN)/python -m benchmarks.mutants spec

# These two use whatever $(PYTHON) already has, so they need no network.
INSTALLED := PYTHONPATH=src:$$PYTHONPATH XLA_PYTHON_CLIENT_PREALLOCATE=false $(PYTHON)

gpu:
	$(INSTALLED) -m benchmarks gpu

population:
	$(INSTALLED) -m exactcert reproduce figure2 figure4 --full -o reproduced

docs: .venv/installed
	$(BIN)/exactcert check --list --markdown > docs/claims.md
	$(BIN)/python docs/make_reference.py > docs/reference.md

.venv/runnable: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed: .venv/runnable
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
