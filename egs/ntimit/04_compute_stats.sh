#!/usr/bin/env bash
# Statistics up to the second order. Every later system starts from these.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features)

for feature in $features; do
  for set in train test; do
    spawn steps/compute_stats.sh --order 2 "exp/$feature/ubm.mdl" "exp/$feature/$set/feats.scp" "exp/$feature/$set/stats.scp"
  done
done
wait_all
