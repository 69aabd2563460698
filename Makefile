PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs pictures paper experiments defaults

demo: $(VENV)/.installed
	mkdir -p demo
	$(BIN)/chameleon cluster datasets/shapes.csv --clusters 8 -o demo/shapes.csv --plot demo/shapes.png
	@echo "The picture is demo/shapes.png, and the labels are in demo/shapes.csv."

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/.installed-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs build/docs
	@echo "The manual is build/docs/index.html."

pictures: $(VENV)/.installed
	$(BIN)/python -m docs.draw

paper: $(VENV)/.installed-paper
	$(BIN)/python -m paper.report

# Retrains the default. It needs the real sets in $CHAMELEON_DATA/real.
defaults: $(VENV)/.installed
	$(BIN)/python -m paper.defaults

# For example: make experiments ARGS="peers --fresh", or ARGS=--quick
experiments: $(VENV)/.installed-benchmark
	$(BIN)/python -m paper.experiments $(ARGS)

# Keyed on pip, the last thing that venv makes, so that an interrupted attempt is taken up again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=/path/to/python")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

# Dependency groups need pip 25.1.
$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
