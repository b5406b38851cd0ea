#!/usr/bin/env bash
# Sizes that fit the audio, and the universal background model.
. "$(dirname "$0")/../../local/custom_systems.sh"

read -ra more <<<"--seed=$seed $ubm_options"
train_ubm() {
  local num_components=$num_components rank=$rank
  [ "$kinds" != xvectors ] || needs_statistics || return 0
  needs_statistics || rank=0
  [ -f "$exp/train/feats.scp" ] || die "$PWD/$exp/train/feats.scp is missing; run the earlier stages first"
  here "$exp/sizes" choose-sizes "--num-components=$num_components" "--rank=$rank" "scp:$exp/train/feats.scp" "$exp/sizes"
  read_sizes
  train_ubm.sh "$exp/train/feats.scp" "$exp/ubm.mdl" "--num-components=$num_components" \
    "--iterations=$ubm_iterations" "${more[@]}"
}
for_each_feature train_ubm
