#!/usr/bin/env bash
# Synthetic voices, and their data directories.
. "$(dirname "$0")/../../utils/stage.sh"

here data/corpus make-demo-corpus "--seed=$seed" data/corpus
here data prepare-custom data/corpus data
