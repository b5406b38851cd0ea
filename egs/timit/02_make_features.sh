#!/usr/bin/env bash
# HTK-style MFCCs, and the lookup table from the same cepstra before mean normalisation.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

make_task_features() {
  local set
  for set in train test; do make_mfcc "data/$task/$set" "exp/$task/$set"; done
  make_lookup "data/$task/train" "exp/$task/raw" "exp/$task/lookup.ark"
}
for_each_task make_task_features
