PYTHON ?= python3
# Where Linux gets PyTorch's CPU build. Empty: wherever pip looks already.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := .venv/bin

.PHONY: install demo test test-quick test-postgres test-servers test-mlflow lint test-packaging test-browser test-latex test-harnesses bench bench-search reference

install: .venv/installed

# What Collegium needs to run. Python compiles the modules that are used, as they are first imported.
.venv/runnable: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

# That, with every extra and the tools for tests.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --retries 1 $(if $(TORCH_INDEX),--extra-index-url $(TORCH_INDEX)) torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/runnable

demo: .venv/runnable
	$(BIN)/collegium run examples/quickstart.yaml
	$(BIN)/collegium search "recognising numerals written by hand"

test: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

test-quick: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow" --ignore tests/cli --ignore tests/sandbox

# Needs PostgreSQL's `initdb`, on the PATH or where Debian keeps it. It starts a server of its own.
test-postgres: install
	$(BIN)/pytest --postgres

# Needs PostgreSQL as above, and `minio` on the PATH.
test-servers: install
	$(BIN)/pytest tests/servers

# It installs MLflow's server into a virtual environment of its own.
test-mlflow: install .venv/mlflow
	$(BIN)/pytest tests/mlflow_server

.venv/mlflow: | install
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet --no-compile mlflow || { rm -r $@; false; }

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --explicit-package-bases docs/reference
	$(BIN)/lint-imports

reference: install
	$(BIN)/python -m docs.reference

# Needs Chromium on the PATH, or its path in CHROMIUM.
test-browser: install
	$(BIN)/pytest tests/browser

# Needs xelatex and bibtex, with the Latin Modern fonts.
test-latex: install
	$(BIN)/pytest tests/latex

# Needs npm. It installs the pinned coding agents, about a gigabyte, into the virtual environment's folder.
test-harnesses: install .venv/harnesses/installed
	$(BIN)/pytest tests/harnesses

.venv/harnesses/installed: tests/harnesses/package.json | install
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --silent --no-audit --no-fund --prefix $(@D)
	touch $@

# ROWS chooses among them. CLUSTER=1 adds those that install the chart into the kubeconfig's cluster.
bench: install .venv/openevolve
	COLLEGIUM_E2E_IMAGE=$(IMAGE) $(BIN)/python -m benchmarks.performance $(if $(CLUSTER),--cluster) $(ROWS)

.venv/openevolve:
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet openevolve==0.4.1 || { rm -r $@; false; }

# It keeps its curves in SEARCHES, and goes on where it stopped. Empty that folder after a change to the code.
SEARCHES ?= .venv/searches
bench-search: install .venv/peers
	PYTHONHASHSEED=0 OMP_NUM_THREADS=1 .venv/peers/bin/python -m benchmarks.search $(SEARCHES)
	$(BIN)/python -m benchmarks.search.campaigns $(SEARCHES) .venv/peers/bin/openevolve-run

.venv/peers: | install
	$(PYTHON) -m venv $@
	$(BIN)/uv pip install --quiet --python $@/bin/python openevolve==0.4.1 shinka-evolve==0.0.7 optuna==5.1.0 \
	  || { rm -r $@; false; }

test-packaging: install .venv/declared/installed
	$(BIN)/pytest tests/packaging

.venv/declared/installed: pyproject.toml | install
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) --requirements pyproject.toml
	touch $@

include kubernetes.mk
