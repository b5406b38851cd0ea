#!/usr/bin/env bash
# The standard supervector, its standardised control and the extended one, each with PCA and PLDA.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features)

# score_supervectors FEATURE SYSTEM OPTIONS_OF_THE_PCA...
score_supervectors() {
  local exp=exp/$1 system=$2
  steps/train_supervector_pca.sh "${@:3}" "$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/$system/pca.mdl"
  steps/extract_supervectors.sh "$exp/$system/pca.mdl" "$exp/train/stats.scp" "$exp/train/$system.scp"
  steps/extract_supervectors.sh "$exp/$system/pca.mdl" "$exp/test/stats.scp" "$exp/test/$system.scp"
  steps/train_backend.sh --config "exp/conf/backends/${system%_factor_analysis}.conf" \
    data/train "$exp/train/$system.scp" "$exp/$system/backend.mdl"
  steps/score_speakers.sh "$exp/$system/backend.mdl" \
    data/train "$exp/train/$system.scp" "$exp/test/$system.scp" "$exp/$system/speakers.scp"
}

for feature in $features; do
  conf=exp/conf/$feature
  spawn score_supervectors "$feature" supervector --config "$conf/supervector.conf" --blocks standard --standardise false
  spawn score_supervectors "$feature" supervector_standardised --config "$conf/supervector.conf" --blocks standard
  spawn score_supervectors "$feature" extended --config "$conf/extended.conf"
  [ "$factor_analysis" = false ] ||
    spawn score_supervectors "$feature" extended_factor_analysis --config "$conf/extended.conf" --method factor-analysis
done
wait_all
