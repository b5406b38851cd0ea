#!/usr/bin/env bash
# Each kind of vector, for each utterance.
. "$(dirname "$0")/../../local/custom_systems.sh"

extract() {
  local out=$exp/$1/$kind.scp
  case $kind in
  means) extract_mean_supervectors.sh "$exp/ubm.mdl" "$exp/$1/feats.scp" "$out" "--relevance=$((3000 / $(subsample_of "$1")))e-3" ;;
  xvectors) extract_xvectors.sh "$exp/$kind.mdl" "$exp/$1/feats.scp" "$out" ;;
  ivectors) extract_ivectors.sh "$exp/$kind.mdl" "$exp/$1/stats.scp" "$out" ;;
  *) extract_supervectors.sh "$exp/$kind.mdl" "$exp/$1/stats.scp" "$out" ;;
  esac
}
extract_kinds() { for kind in $kinds; do for_each_set extract; done; }
for_each_feature extract_kinds
