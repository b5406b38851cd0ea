#!/usr/bin/env bash
# A universal background model for each feature.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features)

for feature in $features; do
  spawn steps/train_ubm.sh --config "exp/conf/$feature/ubm.conf" "exp/$feature/train/feats.scp" "exp/$feature/ubm.mdl"
done
wait_all
