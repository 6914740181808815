# Each target sets up what it needs in .venv. Paths are relative, as this folder's may hold a space.
PYTHON ?= python3
OLDEST_PYTHON := $(shell sed -n 's/^requires-python = ">=\([0-9.]*\)".*/\1/p' pyproject.toml)
TORCH := $(shell grep -o 'torch==[0-9.]*' settings.ini)
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)
PACKAGE := .venv/installed-package
LAB := .venv/installed-lab
DEV := .venv/installed
# For one guide. With its requirements, pygam would hold back scipy.
CELLRANK := cellrank==2.3.3 docrep progressbar2 pygam==0.12.0 pygpcca==1.1.0 python-utils

.PHONY: demo lab test lint data export refresh docs test-site bench

demo: $(PACKAGE)  ## Fit synthetic data, and compare the fates with the truth
	$(BIN)/prescient-nb demo

lab: $(LAB)  ## Open chapter 1 in JupyterLab
	$(BIN)/jupyter-lab nbs/01_data.ipynb $(LAB_OPTIONS)

test: $(DEV)  ## Run the notebooks and tests/, and check the export
	OMP_NUM_THREADS=1 PYTHONWARNDEFAULTENCODING=1 $(BIN)/pytest -n 2 --dist worksteal

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

data: $(PACKAGE)  ## Download the real data
	$(BIN)/python -c "from prescient_nb.base.downloads import fetch_all; fetch_all()"

export: $(DEV)  ## Format the notebooks, and write the library and its reference from them
	$(BIN)/ruff format -q .
	$(BIN)/nbdev-export
	$(BIN)/python -m scripts.reference

refresh: export  ## Run the notebooks, and store the outputs that the site shows; needs `make data`
	TQDM_DISABLE=1 $(BIN)/nbdev-test $(ONLY) --save --flags "data slow" --n-workers 0
	$(BIN)/nbdev-clean
	$(BIN)/python -m scripts.tidy_notebooks $(ONLY)

docs: $(DEV)  ## Build the site in _docs, and README.md; needs Quarto
	@command -v quarto >/dev/null || { echo "Install Quarto first: https://quarto.org"; exit 1; }
	$(BIN)/python -m scripts.reference
	rm -rf _proc  # nbdev would keep a page whose links have changed though its notebook has not
	PYTHONPATH="$(CURDIR)" $(BIN)/nbdev-docs
	$(BIN)/python -m scripts.finish_site
	PYTHONPATH="$(CURDIR)" $(BIN)/nbdev-readme
	$(BIN)/python -m scripts.check_site

test-site: docs  ## Build the site, and use it in a browser; needs chromium
	$(BIN)/python -m scripts.drive_site

bench: $(DEV) .peers/installed  ## Measure speed and accuracy beside the peers; needs `make data`
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < tuple(map(int, "$(OLDEST_PYTHON)".split("."))))' || { \
	  echo "prescient-nb needs Python $(OLDEST_PYTHON) or later, which $(PYTHON) is not."; \
	  echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python$(OLDEST_PYTHON)"; exit 1; } >&2
	$(PYTHON) -m venv .venv

$(PACKAGE): settings.ini setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH) -e .
	touch $@

$(LAB): settings.ini setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH) -e ".[lab]"
	touch $@ $(PACKAGE)

$(DEV): settings.ini setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet -e ".[dev]"
	$(BIN)/pip install --quiet --no-deps $(CELLRANK)
	touch $@ $(PACKAGE) $(LAB)

# The authors' package is kept apart from ours, and runs on the same torch and geomloss.
# The other peers have an environment of their own, with the last scanpy that moscot can import.
.peers/installed: | $(DEV)
	$(BIN)/pip install --quiet --no-deps --upgrade --target .peers prescient==0.1.0
	$(PYTHON) -m venv .peers/env
	.peers/env/bin/pip install --quiet $(TORCH) cellrank moscot torchcfm "scanpy<1.13"
	touch $@
