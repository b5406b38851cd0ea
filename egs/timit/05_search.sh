#!/usr/bin/env bash
# LDRL's settings, tried on utterances held out of the training set. The test set plays no part.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

search_task() {
  search_ldrl.sh "data/$task/train" "exp/$task/train/ivectors.scp" "exp/$task/raw/feats.scp" "exp/$task/search" \
    "$search" "${ldrl_settings[@]}" "--top=$top"
}
[ -z "$search" ] || for_each_task search_task
