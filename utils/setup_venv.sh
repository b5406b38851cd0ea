#!/usr/bin/env bash
# Build .venv at the versions in constraints.txt, unless it is ready.
# Usage: setup_venv.sh [EXTRA...]    The extras are neural (PyTorch), test and lint.
set -euo pipefail
cd "$(dirname "$0")/.."
fail() {
  echo "error: $*" >&2
  exit 1
}
case ${1:-} in -h | --help) sed -n '2,3s/^# //p' utils/setup_venv.sh && exit ;; esac
[ -f pylib/spkrec/cli.py ] ||
  fail "this working copy has no sources; add packages with the pip that installed spkrec, and run spkrec init here"
markers=(.venv/ready) extras=
for extra in "$@"; do
  case $extra in neural | test | lint) ;; *) fail "there is no extra '$extra'; choose from neural, test and lint" ;; esac
  markers+=(".venv/ready-$extra") extras+=${extras:+,}$extra
done
# A venv does not survive a move, so its place is part of what must be unchanged.
wanted="$(pwd -P) $(cat pyproject.toml constraints.txt | cksum)"
is_ready() {
  for marker in "${markers[@]}"; do [ -f "$marker" ] && [ "$(cat "$marker")" = "$wanted" ] || return 1; done
}
is_ready && exit

find_python() {
  local name
  for name in "${PYTHON:-python3}" python3.13 python3.12 python3.11 python3.14; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  fail "spkrec needs Python 3.11 or newer; put it on PATH, or name it in PYTHON"
}
python=$(find_python)
exec 8>>.venv.lock
"$python" -c 'import fcntl; fcntl.flock(8, fcntl.LOCK_EX)'
is_ready && exit

echo "Installing into $(pwd -P)/.venv; this happens once." >&2
"$python" -m venv .venv || fail "$python could not make a venv; on Debian and Ubuntu, install python3-venv"
if ! .venv/bin/python -m pip install --constraint constraints.txt --editable ".${extras:+[$extras]}" >.venv/install.log 2>&1; then
  tail -n 15 .venv/install.log >&2
  fail "the installation failed; see $(pwd -P)/.venv/install.log"
fi
.venv/bin/python -m compileall -q pylib
for marker in "${markers[@]}"; do echo "$wanted" >"$marker"; done
