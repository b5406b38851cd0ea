#!/usr/bin/env bash
# A back end for each system, its scores, and exp/scores.txt.
. "$(dirname "$0")/../../utils/stage.sh"

case $score_norm in
none) normalisation=(--cohort-top=0) ;;
snorm) normalisation=(--cohort=scp:exp/mfcc/train/ivectors.scp) ;;
asnorm) normalisation=(--cohort=scp:exp/mfcc/train/ivectors.scp "--cohort-top=$cohort_top") ;;
esac

score_system() {
  local out=exp/mfcc/$1 settings inputs
  case $1 in
  ivector_plda) read -ra settings <<<"--method=plda $backend_options" ;;
  ivector_cosine) settings=(--method=cosine "--transform=whiten,length-norm,wccn") ;;
  esac
  train_backend.sh data/train exp/mfcc/train/ivectors.scp "$out/backend.mdl" "${settings[@]}"
  inputs=("$out/backend.mdl" "data/$enroll_set" exp/mfcc/{"$enroll_set",test}/ivectors.scp)
  [ "$protocols" = trials ] || score_speakers.sh "${inputs[@]}" "$out/speakers.scp" "${normalisation[@]}"
  score_trials.sh "${inputs[@]}" data/trials "$out/scores.txt" "${normalisation[@]}"
}
side_by_side score_system ivector_plda ivector_cosine
here exp/scores.txt concatenate exp/mfcc/ivector_plda/scores.txt exp/scores.txt
