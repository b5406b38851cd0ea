#!/usr/bin/env bash
# An x-vector network on the training set and, with --augment, a copy of it; scored by PLDA and by LDRL.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)
[ -z "$augment" ] || [ ! -s exp/conf/ready_features ] || die "--augment changes audio, so ready-made features cannot have it"

for task in $tasks; do
  data=data/$task/train exp=exp/$task
  [ -z "$augment" ] || steps/make_features.sh --config "$conf/features.conf" --augment "$augment" --seed "$seed" \
    "$data" "$exp/augmented"
  steps/train_xvector.sh --config exp/conf/networks/xvector.conf \
    "$data" "$exp/train/feats.scp" ${augment:+"$exp/augmented/feats.scp"} "$exp/xvector.mdl"
  steps/extract_xvectors.sh "$exp/xvector.mdl" "$exp/train/feats.scp" "$exp/train/xvectors.scp"
  steps/extract_xvectors.sh "$exp/xvector.mdl" "$exp/test/feats.scp" "$exp/test/xvectors.scp"
  steps/train_backend.sh --config exp/conf/backends/xvector_plda.conf \
    "$data" "$exp/train/xvectors.scp" "$exp/xvector_plda/backend.mdl"
  # No search: the network has learnt the utterances that it would hold out.
  steps/train_ldrl.sh --config exp/conf/backends/ldrl_xvector.conf \
    "$data" "$exp/train/xvectors.scp" "$exp/lookup.ark" "$exp/ldrl_xvector/backend.mdl"
  for system in xvector_plda ldrl_xvector; do
    steps/score_speakers.sh "$exp/$system/backend.mdl" "$data" "$exp"/{train,test}/xvectors.scp "$exp/$system/scores.scp"
  done
done
