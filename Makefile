PYTHON ?= python3
VENV ?= .venv
WINDOWS_PYTHON ?= 3.11
NEWEST_PYTHON ?= python3.14
LOWEST_PYTHON ?= python3.11
EXTRA := dev
# Debian keeps nginx where only root looks.
export PATH := $(PATH):/usr/sbin
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet $(PIP_FLAGS)

.PHONY: demo quick test test-newest test-lowest test-windows windows-wheel
.PHONY: lint benchmark study system build clean

demo: $(VENV)/.installed build
	$(BIN)/arena run random greedy mcts alphabeta --opening-turns 2

quick: $(VENV)/.installed-dev build
	$(BIN)/python -m pytest -n auto --dist worksteal --durations 5 $$(grep -v '^#' tests/quick.txt)

test: system $(VENV)/.installed-dev build
	$(BIN)/python -m pytest -n auto --dist worksteal

test-newest:
	.ci/versions newest "$(NEWEST_PYTHON)"

test-lowest:
	.ci/versions lowest "$(LOWEST_PYTHON)"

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
	$(INSTALL) Cython "setuptools>=77"
	$(BIN)/python setup.py --quiet build_ext --inplace
	MILL_ARENA_BUILT=1 $(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	MILL_ARENA_BUILT=1 $(INSTALL) --editable ".[$(EXTRA)]"
	touch $@
