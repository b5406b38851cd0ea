#!/usr/bin/env bash
# I-vectors with PLDA and, with --network, a pretrained network's embeddings with the same back end.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features)

score_ivectors() {
  local feature=$1 exp=exp/$1
  steps/train_ivector_extractor.sh --config "exp/conf/$feature/ivectors.conf" \
    "$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/ivector_plda/extractor.mdl"
  steps/extract_ivectors.sh "$exp/ivector_plda/extractor.mdl" "$exp/train/stats.scp" "$exp/train/ivector_plda.scp"
  steps/extract_ivectors.sh "$exp/ivector_plda/extractor.mdl" "$exp/test/stats.scp" "$exp/test/ivector_plda.scp"
  steps/train_backend.sh --config exp/conf/backends/ivector_plda.conf \
    data/train "$exp/train/ivector_plda.scp" "$exp/ivector_plda/backend.mdl"
  steps/score_speakers.sh "$exp/ivector_plda/backend.mdl" \
    data/train "$exp/train/ivector_plda.scp" "$exp/test/ivector_plda.scp" "$exp/ivector_plda/speakers.scp"
}

for feature in $features; do
  spawn score_ivectors "$feature"
done
wait_all

if [ -n "$network" ]; then
  steps/extract_embeddings.sh --config exp/conf/network.conf data/train exp/network/train/embeddings.scp
  steps/extract_embeddings.sh --config exp/conf/network.conf data/test exp/network/test/embeddings.scp
  steps/train_backend.sh --config exp/conf/backends/pretrained_plda.conf \
    data/train exp/network/train/embeddings.scp exp/network/pretrained_plda/backend.mdl
  steps/score_speakers.sh exp/network/pretrained_plda/backend.mdl \
    data/train exp/network/{train,test}/embeddings.scp exp/network/pretrained_plda/speakers.scp
fi
