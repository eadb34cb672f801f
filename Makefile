PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-fast lint bench

install: .venv/installed

# The demo needs only the program; the tests also need the extras and the tools.
.venv/runnable: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[browser,cluster,documents,dev]'
	touch .venv/runnable $@

demo: .venv/runnable
	$(BIN)/rulecrawler demo

test: install
	$(BIN)/python -m compileall -q rulecrawler
	$(BIN)/pytest -n 4 --dist worksteal

test-fast: install
	$(BIN)/pytest -n 2 --dist worksteal --quiet tests/pure tests/boards

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# All of docs/benchmarks.md, in about an hour. URLWATCH=PATH also times that program.
ACCEPTANCE ?= ../shared/acceptance
BENCH_PY := $(BIN)/python -B $(ACCEPTANCE)/bench.py
ON_POSTGRES := $(BIN)/python -m tests.support.with_postgres $(BENCH_PY) --postgres '{postgres}'

bench: install
	$(BIN)/python -m compileall -q rulecrawler
ifneq ($(wildcard $(ACCEPTANCE)/bench.py),)
	-$(ON_POSTGRES) $(if $(URLWATCH),--urlwatch $(URLWATCH))
	-$(BENCH_PY)
	-$(ON_POSTGRES) --rules 1
endif
	$(BIN)/python -m benchmarks.https $(if $(URLWATCH),--urlwatch $(URLWATCH))
	$(BIN)/python -m benchmarks.rendering
	$(BIN)/python -m benchmarks.documents
	$(BIN)/python -m benchmarks.console
	@$(BIN)/python -m benchmarks.drafting $(wildcard $(ACCEPTANCE)/pages/*.html)
ifneq ($(wildcard $(ACCEPTANCE)/articles),)
	$(BIN)/python -B -m benchmarks.articles $(ACCEPTANCE)/articles
endif
	$(BIN)/python -m benchmarks.retention
	$(BIN)/python -m benchmarks.importing
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.unattended
	$(BIN)/python -m benchmarks.workers
	$(BIN)/python -m benchmarks.website
	$(BIN)/python -m benchmarks.website --sqlite
	$(BIN)/python -m benchmarks.health
