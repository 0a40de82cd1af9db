PYTHON ?= python3
BIN := .venv/bin
FRONT_END := $(wildcard app/frontend/*.* app/frontend/styles/* app/frontend/fields/*)
MARKS := not long
HELP := $(wildcard docs/*.md)
# One process more than the cores, since many tests wait on servers and clocks.
PYTEST := $(BIN)/pytest --numprocesses $$(($$(nproc) + 1)) --maxprocesses 4 \
	--dist loadfile --no-loadscope-reorder
# Tests start hundreds of processes, and without bytecode each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test test-all pytest lint format

install: .venv/installed

# Installing also bundles the front end, so it is repeated when that changes.
.venv/installed: pyproject.toml constraints.txt hatch_build.py $(FRONT_END) $(HELP)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gradrill needs Python 3.11+")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile --constraint constraints.txt --editable '.[torch,cluster,dev]'
	@# On every core, and without the libraries' own tests. A few of their files need a newer Python.
	$(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib || true
	touch $@

run: install
	$(BIN)/gradrill serve $(ARGS)

test: install
	$(MAKE) --jobs 2 --no-print-directory lint pytest

test-all:
	$(MAKE) --no-print-directory test MARKS=

pytest: install
	$(PYTEST) -m "$(MARKS)" $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: install
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
