#!/usr/bin/env bash
# The universal background model, and each utterance's statistics.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)

for task in $tasks; do
  exp=exp/$task
  steps/train_ubm.sh --config "$conf/ubm.conf" --config "exp/conf/$task/ubm.conf" "$exp/train/feats.scp" "$exp/ubm.mdl"
  steps/compute_stats.sh "$exp/ubm.mdl" "$exp/train/feats.scp" "$exp/train/stats.scp"
  steps/compute_stats.sh "$exp/ubm.mdl" "$exp/test/feats.scp" "$exp/test/stats.scp"
done
