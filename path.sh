# shellcheck shell=bash
# Source this to put `spkrec` and the launchers on PATH. On first use it builds .venv, unless spkrec is installed.
SPKREC_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" >/dev/null && pwd -P)
export SPKREC_ROOT PYTHONUTF8=1
# A working copy from `spkrec init` has utils/spkrec, which runs the installation that made it.
if [ ! -e "$SPKREC_ROOT/utils/spkrec" ] && { [ -d "$SPKREC_ROOT/.venv" ] || ! command -v spkrec >/dev/null; }; then
  "$SPKREC_ROOT/utils/setup_venv.sh" || return
  PATH=$SPKREC_ROOT/.venv/bin:$PATH
fi
export PATH=$SPKREC_ROOT/utils:$PATH
