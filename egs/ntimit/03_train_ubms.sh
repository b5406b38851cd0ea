#!/usr/bin/env bash
# A universal background model for each feature.
. "$(dirname "$0")/systems.sh"

read -ra more <<<"--seed=$seed $ubm_options"
train_ubm() {
  local size=$num_components
  case $1 in glomm | pitch) size=$few_components ;; esac
  train_ubm.sh "exp/$1/train/feats.scp" "exp/$1/ubm.mdl" "--num-components=$size" \
    "--iterations=$ubm_iterations" "${more[@]}"
}
side_by_side train_ubm "${feature_list[@]}"
