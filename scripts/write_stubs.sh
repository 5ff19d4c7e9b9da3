#!/usr/bin/env bash
# Writes the extension's type stubs, from the viewfold that Python imports, to the given folder.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python -m pybind11_stubgen viewfold._core --exit-code --output-dir "$scratch" 2>&1 | sed '/INFO/d'
ruff check --quiet --isolated --select F401,I --fix "$scratch/viewfold/_core.pyi"
ruff format --quiet --config pyproject.toml "$scratch/viewfold/_core.pyi"
cp "$scratch/viewfold/_core.pyi" "${1:-python/viewfold}"
