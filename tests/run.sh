#!/usr/bin/env bash
# Run the tests, installing what they need on first use. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
if [ -d .venv ] || ! command -v spkrec >/dev/null || ! python3 -c 'import hypothesis, spkrec, xdist' 2>/dev/null; then
  utils/setup_venv.sh test
fi
. ./path.sh
# The workers already fill the cores.
export OPENBLAS_NUM_THREADS=1
exec python3 -m pytest --numprocesses=auto --maxprocesses=8 --dist=worksteal "$@"
