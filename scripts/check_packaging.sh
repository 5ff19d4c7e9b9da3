#!/usr/bin/env bash
# Installs the sdist, the wheel built from it, and the last commit by git, each into a new
# environment outside the checkout, and runs the demo there. Name some of them to run only those.
# PYTHON, CXX and NUMPY (a requirement, such as "numpy==1.26.*") choose what is tried.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

"${PYTHON:-python3}" -m venv tools
tools/bin/pip install --quiet build
tools/bin/python -m build --sdist --outdir dist "$root" >/dev/null

for source in ${*:-sdist wheel git}; do
  case $source in
    sdist) package=$(echo dist/*.tar.gz) ;;
    wheel) tools/bin/pip wheel --quiet --no-deps --wheel-dir dist dist/*.tar.gz
           package=$(echo dist/*.whl) ;;
    git) package=git+file://$root ;;
    *) echo "unknown source '$source': use sdist, wheel or git" >&2; exit 2 ;;
  esac
  echo "== $source"
  "${PYTHON:-python3}" -m venv "$source"
  "$source/bin/pip" install --quiet "$package" "${NUMPY:-numpy}"
  ls "$source"/lib/python*/site-packages/viewfold/{py.typed,_core.pyi} >/dev/null
  "$source/bin/python" -m viewfold.demo  # NumPy is all that it needs
  "$source/bin/pip" install --quiet matplotlib "${NUMPY:-numpy}"
  "$source/bin/python" -m viewfold.demo --figure "$source.png" >/dev/null
  test -s "$source.png"
done
