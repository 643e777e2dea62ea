PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-embedded test-ollama test-agents test-browser test-wheel bench docs lint lock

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
	$(PYTHON) -m venv .venv

.venv/.dev .venv/.local: .venv/.%: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(INSTALL) --editable ".[$*]"
	@touch $@
