PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST ?= .venv-lowest

.PHONY: run test test-lowest test-conda test-slurm lint docs install

run: install  ## The default pipeline. Pass Snakemake flags as ARGS="...".
	$(BIN)/snakemake --cores all $(ARGS)

test: install
	$(BIN)/python -m compileall -q workflow  # Hundreds of processes would each compile it.
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

test-lowest: $(LOWEST)/.installed  ## With the lowest version of each library that pyproject.toml allows.
	$(LOWEST)/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

test-conda: install  ## Needs conda on the path, and the internet.
	$(BIN)/pytest -m conda tests/pipeline/test_conda.py $(ARGS)

test-slurm: install  ## Needs a SLURM with a GPU, and nodes that see pytest's --basetemp.
	$(BIN)/pytest -m slurm tests/pipeline/test_slurm.py $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

docs: install  ## The reference pages, and the outputs of the manual's examples.
	$(BIN)/python -m docs.generator

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --editable ".[test,lint,slurm]"
	touch $@

# Without the SLURM plugin, which needs a newer NumPy and pandas.
$(LOWEST)/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install uv
	$(LOWEST)/bin/uv pip install --python $(LOWEST) --resolution lowest-direct --editable ".[test]"
	touch $@
