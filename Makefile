PYTHON ?= python3
VENV ?= .venv
WINDOWS_PYTHON ?= 3.11
BIN := $(VENV)/bin

.PHONY: demo test test-windows windows-wheel lint benchmark study system build clean

demo: $(VENV)/.installed build
	$(BIN)/arena run random greedy mcts alphabeta --opening-turns 2

test: system $(VENV)/.installed-dev build
	$(BIN)/python -m pytest -n auto --dist worksteal

test-windows: $(VENV)/.installed-dev build
	VENV=$(VENV) .ci/windows

windows-wheel: $(VENV)/.installed
	VENV=$(VENV) .ci/windows-wheel $(WINDOWS_PYTHON)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --exclude arena/system/windows/
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/windows --follow-imports silent \
		arena/system/__init__.py arena/system/windows
	$(BIN)/lint-imports

benchmark: $(VENV)/.installed-dev build
	$(BIN)/python -m benchmarks $(ARGS)

study: $(VENV)/.installed build
	$(BIN)/python -m benchmarks.first_move

system:
	.ci/system

# A compiled module hides later edits to its source, so every target above builds first.
build: $(VENV)/.installed
	$(BIN)/python setup.py --quiet build_ext --inplace
	$(BIN)/python -m compileall -q arena bots common engine

clean:
	rm -rf build dist
	find arena engine -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet Cython "setuptools>=77"
	$(BIN)/python setup.py --quiet build_ext --inplace
	MILL_ARENA_BUILT=1 $(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	MILL_ARENA_BUILT=1 $(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
