#!/usr/bin/env bash
# Each utterance's Baum-Welch statistics, for the systems that store them.
. "$(dirname "$0")/../../local/custom_systems.sh"

case ,$systems, in *,extended,* | *,supervector,* | *_standardised,* | *,gmm_ubm,*) order=2 ;; *) order=1 ;; esac

compute_stats() {
  compute_stats.sh "$exp/ubm.mdl" "$exp/$1/feats.scp" "$exp/$1/stats.scp" "--order=$order" "$(frame_weight_of "$1")"
}
compute_sets() { if needs_statistics; then for_each_set compute_stats; fi; }
for_each_feature compute_sets
