#!/usr/bin/env bash
# Each utterance's Baum-Welch statistics, for the embedders that read them.
. "$(dirname "$0")/../../utils/stage.sh"

while read -r cores config ubm folder; do
  spawn "--cores=$cores" steps/compute_stats.sh --config "$config" "$ubm" "$folder/feats.scp" "$folder/stats.scp"
done <exp/plan/statistics
wait_all
