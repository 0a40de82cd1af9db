PYTHON ?= python3
BIN := .venv/bin
FRONT_END := $(wildcard app/frontend/*.* app/frontend/styles/* app/frontend/fields/*)
HELP := $(wildcard docs/*.md)
# One process more than the cores, since many tests wait on servers and clocks.
PYTEST := $(BIN)/pytest --numprocesses $$(($$(nproc) + 1)) --maxprocesses 4 --dist loadfile

.PHONY: install run test test-all pytest lint format

install: .venv/installed

# Installing also bundles the front end, so it is repeated when that changes.
.venv/installed: pyproject.toml constraints.txt hatch_build.py $(FRONT_END) $(HELP)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gradrill needs Python 3.11+")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[torch,cluster,dev]'
	touch $@

run: install
	$(BIN)/gradrill serve $(ARGS)

test: install
	$(MAKE) --jobs 2 --no-print-directory lint pytest

test-all: test
	$(PYTEST) -m long $(ARGS)

pytest: install
	$(PYTEST) -m "not long" $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: install
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
