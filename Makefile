PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock

.PHONY: run test lint quick reproduce bench reference lock

run: $(VENV)/.base  ## the main job: section 5 of Vachkov et al.
	$(BIN)/rbfbench run configs/vachkov_strategy3.yaml

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

quick: $(VENV)/.base  ## every paper, with fewer runs
	$(BIN)/rbfbench reproduce --quick

reproduce: $(VENV)/.base  ## every paper in full, into the committed results/papers
	$(BIN)/rbfbench reproduce --out results/papers $(ARGS)

bench: $(VENV)/.bench  ## rewrites the tables of docs/performance.md; TOPICS=swarm runs only one
	$(BIN)/python -m experiments.benchmarks $(TOPICS) --page docs/performance.md

reference: $(VENV)/.base  ## after changing any setting or its docstring
	$(BIN)/rbfbench schema --markdown > docs/config-reference.md

lock: $(VENV)/.base
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --group dev --group bench \
		--universal --python-version 3.11 --no-header --no-annotate --output-file requirements.lock

$(VENV)/.base: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.base
	$(INSTALL) --group $*
	touch $@
