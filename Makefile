# Each target sets up what it needs in .venv. Needs Python 3.11 or later.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(CURDIR)/.tools/bin:$(PATH)
DEV := .venv/installed

.PHONY: demo test lint data export refresh docs bench

demo: $(DEV)  ## Fit synthetic data, and compare the fates with the truth
	$(BIN)/prescient-nb demo

test: $(DEV)  ## Run the notebooks and tests/, and check the export
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

data: $(DEV)  ## Download the real data
	$(BIN)/python -c "from prescient_nb.base.downloads import fetch_all; fetch_all()"

export: $(DEV)  ## Format the notebooks, and write the library from them
	$(BIN)/ruff format -q .
	$(BIN)/nbdev-export

refresh: export  ## Run the notebooks, and store the outputs that the site shows; needs `make data`
	TQDM_DISABLE=1 $(BIN)/nbdev-test $(ONLY) --save --flags "data slow" --n-workers 0
	$(BIN)/nbdev-clean

docs: $(DEV)  ## Build the site in _docs, and README.md; needs Quarto
	@command -v quarto >/dev/null || { echo "Install Quarto first: https://quarto.org"; exit 1; }
	PYTHONPATH="$(CURDIR)" $(BIN)/nbdev-docs
	$(BIN)/python scripts/finish_site.py
	$(BIN)/nbdev-readme

bench: $(DEV) .peers/installed  ## Measure speed and accuracy beside the peers; needs `make data`
	$(BIN)/python -m benchmarks $(ONLY)

$(DEV): settings.ini setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@

# The authors' package is kept apart from ours, and runs on the same torch and geomloss.
# The other peers have an environment of their own.
.peers/installed: | $(DEV)
	$(BIN)/pip install --quiet --no-deps --upgrade --target .peers prescient==0.1.0
	$(PYTHON) -m venv .peers/env
	.peers/env/bin/pip install --quiet torch==2.13.0 cellrank torchcfm
	touch $@
