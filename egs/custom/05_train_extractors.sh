#!/usr/bin/env bash
# The i-vector extractor, a PCA for each kind of reduced supervector, and the x-vector network.
. "$(dirname "$0")/../../local/custom_systems.sh"

# The network learns its speakers by name, so it must not hear the calibration's.
train_network() {
  local more
  read -ra more <<<"--seed=$seed $xvector_options"
  train_xvector.sh data/train_calibration_backend "$exp/train/feats.scp" ${augment:+"$exp/augmented/feats.scp"} "$exp/xvectors.mdl" "${more[@]}"
}

train_on_statistics() {
  local inputs more
  read_sizes
  inputs=("$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/$1.mdl" "--rank=$rank" "--seed=$seed")
  read -ra more <<<"--relevance=1 --iterations=2 $supervector_options"
  case $1 in
  ivectors) train_ivector_extractor.sh "${inputs[@]}" "--iterations=$ivector_iterations" ;;
  extended) train_supervector_pca.sh "${inputs[@]}" "${more[@]}" ;;
  supervector) train_supervector_pca.sh "${inputs[@]}" --blocks=standard --standardise=false "${more[@]}" ;;
  supervector_standardised) train_supervector_pca.sh "${inputs[@]}" --blocks=standard "${more[@]}" ;;
  esac
}

train_extractors() {
  for kind in $kinds; do
    case $kind in
    means) ;;
    xvectors) train_network ;;
    *) train_on_statistics "$kind" ;;
    esac
  done
}
for_each_feature train_extractors
