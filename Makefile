# Every path here is relative, so the checkout's own may hold spaces.
PYTHON ?= python3
RUN := .venv/bin/python -m

.PHONY: demo test lint

demo: .venv/demo-installed
	.venv/bin/vecstore demo

# The tests make a VECSTORE_HOME of their own, then stop its server and remove it.
test: .venv/dev-installed
	$(RUN) pytest -n 2

lint: .venv/dev-installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	.venv/bin/lint-imports --no-cache
	$(RUN) mypy

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vecstore needs Python 3.11+: set PYTHON.")'
	$(PYTHON) -m venv .venv

.venv/demo-installed: pyproject.toml | .venv/bin/pip
	$(RUN) pip install --quiet --disable-pip-version-check --editable '.[demo,plot]'
	@touch $@

.venv/dev-installed: pyproject.toml | .venv/bin/pip
	$(RUN) pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
