#!/usr/bin/env bash
# Build .venv at the versions in constraints.txt, unless it is ready. Usage: setup_venv.sh [EXTRA]
set -euo pipefail
cd "$(dirname "$0")/.."
extra=${1:-}
marker=.venv/ready$extra
# A venv does not survive a move, so its place is part of what must be unchanged.
wanted="$(pwd -P) $(cat pyproject.toml constraints.txt | cksum)"
is_ready() { [ -f "$marker" ] && [ "$(cat "$marker")" = "$wanted" ]; }
is_ready && exit

find_python() {
  local name
  for name in "${PYTHON:-python3}" python3.13 python3.12 python3.11 python3.14; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  echo "error: spkrec needs Python 3.11 or newer; put it on PATH, or name it in PYTHON" >&2
  return 1
}
python=$(find_python)
exec 8>>.venv.lock
"$python" -c 'import fcntl; fcntl.flock(8, fcntl.LOCK_EX)'
is_ready && exit

echo "Installing into $(pwd -P)/.venv; this happens once." >&2
"$python" -m venv .venv || {
  echo "error: $python could not make a venv; on Debian and Ubuntu, install python3-venv" >&2
  exit 1
}
if ! .venv/bin/python -m pip install --constraint constraints.txt --editable ".${extra:+[$extra]}" >.venv/install.log 2>&1; then
  tail -n 15 .venv/install.log >&2
  echo "error: the installation failed; see $(pwd -P)/.venv/install.log" >&2
  exit 1
fi
.venv/bin/python -m compileall -q pylib
echo "$wanted" >.venv/ready
echo "$wanted" >"$marker"
