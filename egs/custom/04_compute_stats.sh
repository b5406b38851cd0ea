#!/usr/bin/env bash
# Each utterance's Baum-Welch statistics.
. "$(dirname "$0")/../../utils/stage.sh"

for set in train enroll test; do
  compute_stats.sh exp/mfcc/ubm.mdl "exp/mfcc/$set/feats.scp" "exp/mfcc/$set/stats.scp"
done
