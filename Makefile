# Needs only make and python3 (3.11 or later). Paths are relative, so spaces above do no harm.
PYTHON ?= python3
BIN := .venv/bin
# The tests start the grader hundreds of times, and each start would compile it.
unexport PYTHONDONTWRITEBYTECODE
MINIMUM_TESTS := archives.py batch_input.py platforms.py \
    batch.py::test_each_export_format_assigns_scores_to_correct_students

.PHONY: help setup check watch test lint sweep minimum demo bench docs

help: ## show this list
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-7s %s\n", $$1, $$2}' Makefile

setup: .venv/grader-installed ## build .venv, with the grader command in it

check: setup ## run the public cases on exercises/ (one chapter: make check CH=02)
	@$(BIN)/python -m grader check $(CH)

watch: setup ## check a chapter again whenever it is saved
	@$(BIN)/python -m grader watch $(CH)

test: .venv/dev-installed ## test the grader and verify the course
	$(BIN)/python -m pytest -n 2 --dist worksteal -ra tests/course tests/grader

lint: .venv/dev-installed ## ruff, mypy, import layers and stale stubs
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python -m grader stubs --check

sweep: setup ## the slow proofs: mutants, and 20 other seeds
	$(BIN)/python -m grader verify --mutants --seeds 20 $(if $(CH),--only $(CH))

minimum: ## test with the minimum version of every dependency (needs Python 3.11)
	$(PYTHON) -m venv --clear build/minimum
	$(PYTHON) .ci/minimum_requirements.py > build/minimum/requirements.txt
	build/minimum/bin/python -m pip install --quiet --disable-pip-version-check \
	    --requirement build/minimum/requirements.txt --editable . xlwt
	build/minimum/bin/python -m pytest -q $(addprefix tests/grader/test_,$(MINIMUM_TESTS))
	build/minimum/bin/python -m grader verify --only 02

demo: setup ## grade a generated class
	$(BIN)/python benchmarks/demo.py

bench: setup ## time the grader beside its peers
	$(BIN)/python benchmarks/bench.py

docs: .venv/dev-installed ## rewrite docs/course.md and the README's pictures
	$(BIN)/python docs/generate.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/grader-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/grader-installed
