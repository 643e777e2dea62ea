WINDOWS := $(filter Windows_NT,$(OS))
PYTHON ?= $(if $(WINDOWS),python,python3)
BIN := .venv/$(if $(WINDOWS),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-embedded test-ollama test-agents test-browser test-wheel bench docs lint lock
.DELETE_ON_ERROR:

demo: .venv/.local
	$(BIN)/python main.py --file examples/plan.md --repo examples/shop --fresh \
		--prompt "Let customers see a statement for any past month."

test: .venv/.dev
	$(BIN)/python -m pytest -q -n auto

test-embedded test-ollama test-agents test-browser test-wheel: .venv/.dev .venv/.local
	$(BIN)/python -m pytest -q -m $(@:test-%=%)

lint: .venv/.dev .venv/.local
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks

docs: .venv/.dev
	$(BIN)/python -m tests.docs.generated

lock: .venv/.dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--output-file constraints.txt pyproject.toml

.venv/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'This needs Python 3.11 or newer: name one, as in make demo PYTHON=python3.12')"
	$(PYTHON) -m venv .venv

.venv/.dev .venv/.local: .venv/.%: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(INSTALL) --editable ".[$*]"
	@$(BIN)/python -c "import pathlib; pathlib.Path('$@').touch()"
