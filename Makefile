# Needs only Python 3.11 or later and make. Each target installs what it needs into a folder of its own.
PYTHON ?= python3
BASE := .venv
FULL := .venv-extras
LOWEST := .venv-lowest
# The tests that lean most on what a library does.
ON_LIBRARIES := tests/splitters tests/lexical tests/sources/test_urls.py tests/sources/test_decoding.py \
	tests/local/test_judge.py tests/index/test_updates.py tests/remote/test_transport.py tests/verdicts/test_values.py \
	tests/extras/server/test_guards.py tests/extras/server/test_connections.py

# A test file stays on one worker, since its fixtures load models and start servers.
PYTEST := -m pytest -q -n auto --dist loadfile
# Without bytecode, each command that a test starts would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE
# Idle threads of PyTorch and NumPy would spin on the cores that the other workers need.
test test-extras test-lowest: export OMP_WAIT_POLICY := PASSIVE
test test-extras test-lowest: export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test test-extras test-lowest lint

demo: $(BASE)/.installed
	$(BASE)/bin/ranker rank "Must I pay for my puppy?" corpora --include "*.md" --provider local --top 1 --format pretty

test: $(BASE)/.installed
	$(BASE)/bin/python $(PYTEST) --ignore tests/extras

test-extras: $(FULL)/.installed
	$(FULL)/bin/python $(PYTEST) tests/extras

test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/python $(PYTEST) $(ON_LIBRARIES)

lint: $(FULL)/.installed
	$(FULL)/bin/ruff check .
	$(FULL)/bin/ruff format --check .
	$(FULL)/bin/mypy
	$(FULL)/bin/lint-imports

$(BASE)/.installed: pyproject.toml
	$(PYTHON) -m venv $(BASE)
	$(BASE)/bin/python -m pip install -q --no-compile -e ".[test]"
	touch $@

# uv is several times as fast, but only pip follows a configuration that points to a CPU build of PyTorch.
$(FULL)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(FULL)
	$(FULL)/bin/python -m pip install -q --no-compile --no-deps -c constraints.txt torch uv
	$(FULL)/bin/uv pip install -q -p $(FULL) -c constraints.txt -e ".[dev]"
	touch $@

# The oldest versions that pyproject.toml admits, which pip has no way to ask for.
$(LOWEST)/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install -q uv
	$(LOWEST)/bin/uv pip install -q -p $(LOWEST) --resolution lowest-direct -r pyproject.toml --extra test --extra server
	$(LOWEST)/bin/uv pip install -q -p $(LOWEST) --no-deps -e .
	touch $@
