#!/usr/bin/env bash
# LDRL's settings, tried on utterances held out of the training set. The test set plays no part.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)

[ -n "$search" ] || exit 0
for task in $tasks; do
  steps/search_ldrl.sh --config "$conf/search.conf" --top "$top" \
    "data/$task/train" "exp/$task/train/ivectors.scp" "exp/$task/raw/feats.scp" "exp/$task/search" "$search"
done
