#!/usr/bin/env bash
# Each utterance's Baum-Welch statistics.
. "$(dirname "$0")/../../local/custom_systems.sh"

case $systems in *extended* | *supervector* | *gmm_ubm*) order=2 ;; *) order=1 ;; esac

# Neighbouring frames say much the same, so one that stands for 10 ms counts as half an observation.
compute_stats() {
  compute_stats.sh "$exp/ubm.mdl" "$exp/$1/feats.scp" "$exp/$1/stats.scp" "--order=$order" \
    "--frame-weight=$(($(subsample_of "$1") * 5))e-1"
}
for_each_set compute_stats
