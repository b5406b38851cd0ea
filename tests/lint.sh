#!/usr/bin/env bash
# Lint and check the format of all code. It needs: utils/setup_venv.sh lint neural
set -euo pipefail
cd "$(dirname "$0")/.."
. ./path.sh
ruff check
ruff format --check
mypy
scripts=(./*.sh)
while IFS= read -r script; do
  # A run in a recipe's own folder generates a path.sh there, which git ignores.
  case $script in egs/*/path.sh) ;; *) scripts+=("$script") ;; esac
done < <(shfmt -f .ci egs/*/*.sh local steps tests utils)
shellcheck "${scripts[@]}"
# Under `set -e`, bash 3.2 ignores a failed pipeline that ends in a compound command.
if grep -nE '\| *(while|until|for|if|case|\{|\()( |$)' "${scripts[@]}" | grep -vE '\|\| *(while|until|for|if|case|\{|\()'; then
  echo "read from a file or from <(...) instead of piping into a compound command" >&2
  exit 1
fi
shfmt -d "${scripts[@]}"
