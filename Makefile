PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install docs

run: install
	$(BIN)/python -m stillhouse run config.yaml

# The tests start hundreds of jobs, which would each compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

test: install
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

install: .venv/installed

docs: install
	$(BIN)/python -m stillhouse settings > docs/config.md

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[test]'
	touch $@
