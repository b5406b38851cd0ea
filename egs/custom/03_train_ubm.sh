#!/usr/bin/env bash
# The universal background model.
. "$(dirname "$0")/../../utils/stage.sh"

read -ra more <<<"--seed=$seed $ubm_options"
train_ubm.sh exp/mfcc/train/feats.scp exp/mfcc/ubm.mdl "--num-components=$num_components" \
  "--iterations=$ubm_iterations" "${more[@]}"
