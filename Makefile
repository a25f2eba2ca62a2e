PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint reference install

run: install  ## The default pipeline. Pass Snakemake flags as ARGS="...".
	$(BIN)/snakemake --cores all $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

reference: install  ## The config's schema and key tables, from the typed settings.
	$(BIN)/python -m geld.reference

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --editable ".[test,lint]"
	touch $@
