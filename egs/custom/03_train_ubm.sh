#!/usr/bin/env bash
# Sizes that fit the audio, and a universal background model for each front end.
. "$(dirname "$0")/../../utils/stage.sh"

features=$(<exp/plan/ubms)
for feature in $features; do
  run_inline "exp/$feature/sizes" spkrec choose-sizes --config "exp/plan/$feature/sizes.conf" \
    "scp:exp/$feature/train/feats.scp" "exp/$feature"
  steps/train_ubm.sh --config "exp/$feature/components.conf" --config "exp/plan/$feature/ubm.conf" \
    "exp/$feature/train/feats.scp" "exp/$feature/ubm.mdl"
done
