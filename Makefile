PYTHON ?= python3
BIN := .venv/bin
# Tests start many processes, and without bytecode each would compile our source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-browser lint docs example screenshot lock live answers small-model bench

run: .venv/.app
	$(BIN)/handoff-lens $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --ignore tests/browser $(ARGS)

test-browser: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder tests/browser $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/.dev
	$(BIN)/python -m scripts.generate_docs

example: .venv/.dev
	$(BIN)/python -m scripts.generate_example

screenshot: .venv/.dev
	$(BIN)/python -m scripts.screenshot

# Not in CI: with a key it is billed, and without one it installs PyTorch and downloads a model.
ifdef OPENAI_API_KEY
live: .venv/.app
	$(BIN)/python -m scripts.live_check
else
live: .venv/.app .venv-live/.ready
	$(BIN)/python -m scripts.live_check .venv-live/bin/python
endif

answers: .venv/.app .venv-live/.ready
	$(BIN)/python -m scripts.take_answers .venv-live/bin/python

small-model: .venv-live/.ready
	.venv-live/bin/python scripts/small_model.py --port 8765

# Pins the ranges of pyproject.toml, for every platform and Python version.
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: .venv/.dev
	$(COMPILE) pyproject.toml -o requirements.txt
	$(COMPILE) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps --editable .
	touch $@

.venv/.dev: requirements-dev.txt .venv/.app
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

.venv-live/.ready:
	$(PYTHON) -m venv .venv-live
	.venv-live/bin/pip install torch==2.13.0 transformers==5.27.1
	touch $@
