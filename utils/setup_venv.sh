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

# The newest Python 3 for which every pinned version has a wheel.
newest=14
# is_python NAME MOST: whether it is a Python from 3.11 to 3.MOST.
is_python() { "$1" -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $2))" 2>/dev/null; }
find_python() {
  local name most
  if [ -n "${PYTHON:-}" ] && is_python "$PYTHON" 99; then echo "$PYTHON" && return; fi
  for most in "$newest" 99; do
    for name in python3 python3.13 python3.12 python3.11 python3.14 python; do
      if is_python "$name" "$most"; then echo "$name" && return; fi
    done
  done
  fail "spkrec needs Python 3.11 or newer; put it on PATH, or name it in PYTHON"
}
python=$(find_python)
exec 8>>.venv.lock
# Some cluster file systems have no locks; the installation then goes on without one.
"$python" -c 'import fcntl; fcntl.flock(8, fcntl.LOCK_EX)' 2>/dev/null || true
is_ready && exit

echo "Installing into $(pwd -P)/.venv; this happens once." >&2
# Our own failed attempt may have had another Python, which its venv would keep.
if [ -f .venv/install.log ] && [ ! -f .venv/ready ] && [ "$(.venv/bin/python -V 2>&1)" != "$("$python" -V)" ]; then
  rm -r .venv
fi
"$python" -m venv .venv || fail "$python could not make a venv; on Debian and Ubuntu, install python3-venv"
install() { .venv/bin/python -m pip install "$@" --editable ".${extras:+[$extras]}" >.venv/install.log 2>&1; }
give_up() {
  tail -n 15 .venv/install.log >&2
  fail "the installation failed$1; see $(pwd -P)/.venv/install.log"
}
if is_python .venv/bin/python "$newest"; then
  install --constraint constraints.txt || give_up ""
else
  # Without wheels, pip would spend an hour compiling, and then fail.
  wheels=--only-binary=av,cffi,contourpy,kiwisolver,matplotlib,numpy,onnx,onnxruntime,pillow,scipy,soxr,torch
  if ! install "$wheels" --constraint constraints.txt; then
    echo "The tested versions have no wheels for $(.venv/bin/python -V), so it gets the newest that do." >&2
    install "$wheels" --prefer-binary || give_up "; install Python 3.$newest or older, and name it in PYTHON"
  fi
fi
.venv/bin/python -m compileall -q pylib
for marker in "${markers[@]}"; do echo "$wanted" >"$marker"; done
