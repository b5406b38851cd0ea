#!/usr/bin/env bash
# Usage: import_features.sh --source FEATS.scp [options] DATA FOLDER
# Runs import-features. Writes FOLDER/feats.scp and FOLDER/lost, as make_features.sh does.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 2 "$@"
data=${arguments[0]} folder=${arguments[1]}

run_inline "$folder/feats.scp" spkrec import-features "${options[@]}" "--lost=$folder/lost" "$data" "$folder/feats.scp"
