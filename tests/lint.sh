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
shfmt -d "${scripts[@]}"
