#!/usr/bin/env bash
# Each utterance's Baum-Welch statistics.
. "$(dirname "$0")/../../utils/stage.sh"

compute_stats() {
  compute_stats.sh exp/mfcc/ubm.mdl "exp/mfcc/$1/feats.scp" "exp/mfcc/$1/stats.scp"
}
for_each_set compute_stats
