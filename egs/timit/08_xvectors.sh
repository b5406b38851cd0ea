#!/usr/bin/env bash
# An x-vector network on the training set and, with --augment, a copy of it; scored by PLDA and by LDRL.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

read -ra more <<<"--seed=$seed $xvector_options"
score_xvectors() {
  local out=exp/$task data=data/$task/train vectors=exp/$task/train/xvectors.scp set system
  local tables=("$out/train/feats.scp")
  if [ -n "$augment" ]; then
    make_mfcc "$data" "$out/augmented" "--augment=$augment" "--seed=$seed"
    tables+=("$out/augmented/feats.scp")
  fi
  train_xvector.sh "$data" "${tables[@]}" "$out/xvector.mdl" "${more[@]}"
  for set in train test; do extract_xvectors.sh "$out/xvector.mdl" "$out/$set"/{feats,xvectors}.scp; done
  train_backend.sh "$data" "$vectors" "$out/xvector_plda/backend.mdl"
  # No search: the network has learnt the utterances that it would hold out.
  train_ldrl.sh "$data" "$vectors" "$out/lookup.ark" "$out/ldrl_xvector/backend.mdl" "${ldrl_settings[@]}"
  for system in xvector_plda ldrl_xvector; do
    score_speakers.sh "$out/$system/backend.mdl" "$data" "$out"/{train,test}/xvectors.scp "$out/$system/scores.scp"
  done
}
for_each_task score_xvectors
