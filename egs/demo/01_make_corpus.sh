#!/usr/bin/env bash
# Synthetic voices, and their data directories.
. "$(dirname "$0")/../../utils/stage.sh"

run_inline data/corpus spkrec make-demo-corpus "--seed=$seed" data/corpus
run_inline data spkrec prepare-custom data/corpus data
