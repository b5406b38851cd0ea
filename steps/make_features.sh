#!/usr/bin/env bash
# Usage: make_features.sh [--max-lost 0.1] [--skip-unreadable false] [options] DATA FOLDER
# Runs compute-features. Writes FOLDER/feats.scp, and FOLDER/lost with each utterance that gave none.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 2 "$@"
data=${arguments[0]} folder=${arguments[1]}

map_audio "$data" "$folder/feats.scp" spkrec compute-features
