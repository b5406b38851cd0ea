#!/usr/bin/env bash
# Install a wheel, and then the last commit from a git URL, into a venv that has no PyTorch and is never
# activated. Each must lay out a working copy whose demo runs. Usage: check_installs.sh SCRATCH
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd -P)
unset PYTHONPATH SPKREC_ROOT
mkdir -p "$1"
cd "$1"
"${PYTHON:-python3}" -m venv "the venv"
bin="$PWD/the venv/bin"

install() { "$bin/python" -m pip install --quiet --constraint "$checkout/constraints.txt" "$@"; }
run_demo() {
  "$bin/spkrec" init "$1"
  PATH=/usr/bin:/bin "$1/egs/demo/run.sh"
  [ -s "$1/egs/demo/exp/report.html" ]
  [ ! -e "$1/.venv" ]
}

echo "The demo from a wheel"
"$bin/python" -m pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
install dist/*.whl
"$bin/python" "$checkout/.ci/import_without_torch.py"
run_demo "from a wheel"

echo "The demo from a git URL"
"$bin/python" -m pip uninstall --quiet --yes spkrec
install "git+file://${checkout// /%20}"
run_demo "from git"
