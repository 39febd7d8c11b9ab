# Needs only Python 3.11 or later and make. Each target installs what it needs into a folder of its own.
PYTHON ?= python3
BASE := .venv
FULL := .venv-extras
LOWEST := .venv-lowest
# The tests that lean most on what a library does.
ON_LIBRARIES := tests/splitters tests/lexical tests/sources/test_urls.py tests/sources/test_decoding.py \
	tests/local/test_judge.py tests/index/test_updates.py tests/remote/test_transport.py tests/verdicts/test_values.py \
	tests/extras/server/test_guards.py tests/extras/server/test_connections.py

.PHONY: demo test test-extras test-server test-lowest lint

demo: $(BASE)/.installed
	$(BASE)/bin/ranker rank "Must I pay for my puppy?" corpora --include "*.md" --provider local --top 1 --format pretty

test: $(BASE)/.installed
	$(BASE)/bin/python -m pytest -q --ignore tests/extras

test-extras: $(FULL)/.installed
	$(FULL)/bin/python -m pytest -q tests/extras --ignore tests/extras/server

test-server: $(FULL)/.installed
	$(FULL)/bin/python -m pytest -q tests/extras/server

test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/python -m pytest -q $(ON_LIBRARIES)

lint: $(FULL)/.installed
	$(FULL)/bin/ruff check .
	$(FULL)/bin/ruff format --check .
	$(FULL)/bin/mypy
	$(FULL)/bin/lint-imports

$(BASE)/.installed: pyproject.toml
	$(PYTHON) -m venv $(BASE)
	$(BASE)/bin/python -m pip install -q -e ".[test]"
	touch $@

$(FULL)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(FULL)
	$(FULL)/bin/python -m pip install -q -c constraints.txt -e ".[dev]"
	touch $@

# The oldest versions that pyproject.toml admits, which pip has no way to ask for.
$(LOWEST)/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install -q uv
	$(LOWEST)/bin/uv pip install -q -p $(LOWEST) --resolution lowest-direct -r pyproject.toml --extra test --extra server
	$(LOWEST)/bin/uv pip install -q -p $(LOWEST) --no-deps -e .
	touch $@
