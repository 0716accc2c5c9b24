PYTHON ?= python3
# Where Linux gets PyTorch's CPU build. Empty: wherever pip looks already.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := .venv/bin

.PHONY: install demo test test-quick test-postgres lint test-packaging test-browser test-harnesses bench

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --retries 1 $(if $(TORCH_INDEX),--extra-index-url $(TORCH_INDEX)) torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/collegium run examples/quickstart.yaml
	$(BIN)/collegium search "recognising numerals written by hand"

test: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

test-quick: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow" --ignore tests/cli --ignore tests/sandbox

# Needs PostgreSQL's `initdb`, on the PATH or where Debian keeps it. It starts a server of its own.
test-postgres: install
	$(BIN)/pytest --postgres

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs Chromium on the PATH, or its path in CHROMIUM.
test-browser: install
	$(BIN)/pytest tests/browser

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

test-packaging: install
	$(BIN)/pytest tests/packaging

include kubernetes.mk
