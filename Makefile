PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# A Windows Python with the runtime's dependencies, and Wine's drive.
WINDOWS ?= .windows
WINDOWS_PIP = $(BIN)/python -m pip install --quiet --no-compile --upgrade --only-binary=:all: \
	--platform win_amd64 --python-version 3.12 --target $(WINDOWS)/python/Lib/site-packages
WHEEL = rm -rf $(WINDOWS)/wheel && $(BIN)/python -m pip wheel --quiet --no-deps -w $(WINDOWS)/wheel .

.PHONY: demo test lint test-windows windows-python wine

demo: $(VENV)/.runtime
	$(BIN)/rtscreen demo

test: $(VENV)/.dev
	$(BIN)/pytest -q -n 3 --dist worksteal

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-windows: wine windows-python $(VENV)/.dev
	$(WHEEL)
	$(WINDOWS_PIP) --no-deps $(WINDOWS)/wheel/*.whl
	RTSCREEN_WINDOWS="$(abspath $(WINDOWS))" $(BIN)/pytest -q tests/windows

wine:
	@command -v wine >/dev/null || { echo "Wine is missing. On Debian or Ubuntu: apt-get install wine wine64"; exit 1; }

windows-python: $(WINDOWS)/.dependencies

# Python's _wmi calls a function that Wine 8 lacks, and works without.
$(WINDOWS)/python/python.exe:
	@command -v micromamba >/dev/null || { echo "micromamba is missing. Install it as its manual says, or with: conda install -c conda-forge micromamba"; exit 1; }
	micromamba create --quiet --yes --prefix "$(abspath $(WINDOWS))/python" --platform win-64 \
		--override-channels --channel conda-forge python=3.12
	rm $(WINDOWS)/python/DLLs/_wmi.pyd

# pip reads markers as on this machine, hence colorama and tzdata. A newer typer loads
# pydantic-core, whose DLL does not load under Wine 8.
$(WINDOWS)/.dependencies: pyproject.toml | $(WINDOWS)/python/python.exe $(BIN)/python
	$(WHEEL)
	$(WINDOWS_PIP) $(WINDOWS)/wheel/*.whl colorama tzdata typer==0.20.0
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	@[ "$$(uname -sm)" != "Darwin x86_64" ] || { echo "Training and the tests need torch 2.9 or newer, which has no build for Intel Macs. The bedside runtime needs none: make demo"; exit 1; }
	$(BIN)/python -m pip install --quiet torch==2.13.0 --editable ".[dev]"
	touch $@
