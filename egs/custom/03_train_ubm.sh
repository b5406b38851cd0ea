#!/usr/bin/env bash
# The universal background model.
. "$(dirname "$0")/../../local/custom_systems.sh"

read -ra more <<<"--seed=$seed $ubm_options"
train_ubm.sh "$exp/train/feats.scp" "$exp/ubm.mdl" "--num-components=$num_components" \
  "--iterations=$ubm_iterations" "${more[@]}"
