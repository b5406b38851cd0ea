#!/usr/bin/env bash
# The universal background model, and each utterance's statistics. Extended supervectors need the second order.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features) order=1
[ "$extended" = false ] || order=2

make_statistics() {
  local exp=exp/$1 protocol=${1%/*}
  steps/train_ubm.sh --config "$conf/ubm.conf" --config "exp/conf/$protocol/ubm.conf" "$exp/train/feats.scp" "$exp/ubm.mdl"
  steps/compute_stats.sh --order "$order" "$exp/ubm.mdl" "$exp/train/feats.scp" "$exp/train/stats.scp"
  steps/compute_stats.sh --order "$order" "$exp/ubm.mdl" "$exp/test/feats.scp" "$exp/test/stats.scp"
}

for task in $tasks; do
  spawn "--cores=$cores" make_statistics "$task"
done
wait_all
