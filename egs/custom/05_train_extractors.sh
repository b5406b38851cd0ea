#!/usr/bin/env bash
# The i-vector extractor, and a PCA for each kind of supervector.
. "$(dirname "$0")/../../local/custom_systems.sh"

for kind in $(vector_kinds); do
  inputs=("$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/$kind.mdl" "--rank=$rank" "--seed=$seed")
  read -ra more <<<"--relevance=1 --iterations=2 $supervector_options"
  case $kind in
  ivectors) train_ivector_extractor.sh "${inputs[@]}" "--iterations=$ivector_iterations" ;;
  extended) train_supervector_pca.sh "${inputs[@]}" "${more[@]}" ;;
  supervector) train_supervector_pca.sh "${inputs[@]}" --blocks=standard --standardise=false "${more[@]}" ;;
  supervector_standardised) train_supervector_pca.sh "${inputs[@]}" --blocks=standard "${more[@]}" ;;
  esac
done
