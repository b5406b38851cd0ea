#!/usr/bin/env bash
# The extended supervector without each of its blocks, and the pitch one at the standard one's size.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features)

# score_ablation FEATURE SYSTEM OPTIONS_OF_THE_PCA...
score_ablation() {
  local exp=exp/$1 system=$2
  steps/train_supervector_pca.sh "${@:3}" "$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/$system/pca.mdl"
  steps/extract_supervectors.sh "$exp/$system/pca.mdl" "$exp/train/stats.scp" "$exp/train/$system.scp"
  steps/extract_supervectors.sh "$exp/$system/pca.mdl" "$exp/test/stats.scp" "$exp/test/$system.scp"
  steps/train_backend.sh --config exp/conf/backends/extended.conf data/train "$exp/train/$system.scp" "$exp/$system/backend.mdl"
  steps/score_speakers.sh "$exp/$system/backend.mdl" \
    data/train "$exp/train/$system.scp" "$exp/test/$system.scp" "$exp/$system/speakers.scp"
}

for feature in $features; do
  for block in means weights likelihoods bhattacharyya hellinger; do
    spawn score_ablation "$feature" "extended_without_$block" --config "exp/conf/$feature/extended.conf" --without "$block"
  done
done
if grep -qx pitch exp/conf/features; then
  spawn score_ablation pitch extended_small --config exp/conf/pitch/supervector.conf
fi
wait_all
