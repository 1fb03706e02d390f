PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin
PEERS := tests/benchmarks/peers
MEMBERS := core $(wildcard plugins/* qtypes-contrib/* evaluators-contrib/*)
PROJECTS := pyproject.toml constraints.txt $(MEMBERS:=/pyproject.toml)
INSTALL = $(UV) pip install --quiet --compile-bytecode
PARALLEL = --numprocesses auto --maxprocesses 4 --dist loadfile
PYTEST = $(BIN)/pytest $(PARALLEL)

.PHONY: demo install lint test test-install test-tools test-vendors test-manual test-all
.PHONY: certify bench bench-synthesis generated reference pins

demo: .venv/.demo
	$(BIN)/qassay run drifted-t1 --agent reference --seed 1
	$(BIN)/qassay run drifted-t1 --agent naive --seed 1; test $$? -eq 1
	$(BIN)/qassay discover w-state --set mutator.llm_share=0

install: .venv/.dev

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(MEMBERS:=/src) tools
	$(BIN)/python tools/lint_imports.py
	$(BIN)/python tools/write_reference.py --check

test: lint
	$(BIN)/python -m compileall -q $(MEMBERS:=/src)  # or each process that a test starts may do it
	$(PYTEST) -m "not install and not tools and not vendors and not manual"

test-install: .venv/.dev
	UV=$(abspath $(UV)) $(PYTEST) -m install

test-tools: .venv/.dev .tools/harbor/.done .tools/npm/.done
	$(PYTEST) -m tools

test-vendors: .venv-vendors/.sdks
	.venv-vendors/bin/pytest $(PARALLEL) -m vendors tests/vendors

test-manual: .venv/.dev .tools/harbor/.done .tools/npm/.done .venv-vendors/.sdks
	UV=$(abspath $(UV)) $(PYTEST) --dist load -m manual tests/manual

test-all: test test-install test-tools test-vendors test-manual

certify: .venv/.dev
	$(BIN)/qassay certify $(TASKS) --json | $(BIN)/python tools/certification.py

bench: .venv/.dev .venv-bench-libraries/.kits .venv-bench-openevolve/.done
	$(BIN)/python tests/benchmarks/run.py $(ONLY)

bench-synthesis: .venv/.dev .venv-bench-bqskit/.done
	$(BIN)/python tests/benchmarks/run.py synthesis

generated:
	$(PYTHON) tools/workspace.py

reference: .venv/.dev
	$(BIN)/python tools/write_reference.py
	$(BIN)/python tests/limits/test_table.py

pins: | $(UV)
	$(UV) export --quiet --upgrade --all-extras --all-groups --no-emit-workspace --no-hashes \
		--no-header --no-annotate --output-file constraints.txt

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

.tools/npm/.done: tests/tools/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --prefix $(@D) --no-package-lock --no-audit --no-fund --silent
	touch $@

# Harbor needs Python 3.12. The variable lets uv find it among pyenv's, where there is pyenv.
.tools/harbor/.done: tests/tools/harbor.txt | $(UV)
	PYENV_VERSION=3.12 $(UV) venv --quiet --clear --no-project --python 3.12 $(@D)
	$(INSTALL) --python $(@D) --requirements $<
	touch $@

.venv/pyvenv.cfg .venv-vendors/pyvenv.cfg: | $(UV)
	$(UV) venv --quiet --seed --python $(PYTHON) $(@D)

.venv/.demo: $(PROJECTS) | .venv/pyvenv.cfg
	$(INSTALL) --python .venv --constraints constraints.txt --editable .
	touch $@

.venv/.dev: $(PROJECTS) | .venv/pyvenv.cfg
	$(INSTALL) --python .venv --constraints constraints.txt --editable ".[local]" --group dev
	touch $@ .venv/.demo

.venv-vendors/.sdks: $(PROJECTS) | .venv-vendors/pyvenv.cfg
	$(INSTALL) --python .venv-vendors --constraints constraints.txt \
		--editable ".[ibm,ionq,quantinuum,rigetti,tasks]" hypothesis pytest pytest-timeout pytest-xdist
	touch $@

# These take turns with our kits in one process, so their environment has the kits too.
.venv-bench-libraries/.kits: $(PROJECTS) .venv-bench-libraries/.done
	$(INSTALL) --python $(@D) --no-sources --requirements $(PEERS)/libraries.txt \
		$(addprefix --editable ,core plugins/kit-circuits plugins/kit-dynamics plugins/kit-pauli)
	touch $@

.venv-bench-%/.done: $(PEERS)/%.txt | $(UV)
	$(UV) venv --quiet --clear --no-project --python $(PYTHON) $(@D)
	$(INSTALL) --python $(@D) --no-config --requirements $<
	touch $@
