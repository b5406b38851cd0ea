#!/usr/bin/env bash
# LDRL, its ablations and controls, and the baselines, each in exp/TASK/SYSTEM.
. "$(dirname "$0")/../../utils/stage.sh"

# score_baseline TASK SYSTEM
score_baseline() {
  local data=data/$1/train exp=exp/$1 system=$2
  steps/train_backend.sh --config "exp/conf/backends/$system.conf" "$data" "$exp/train/ivectors.scp" "$exp/$system/backend.mdl"
  steps/score_speakers.sh "$exp/$system/backend.mdl" "$data" "$exp"/{train,test}/ivectors.scp "$exp/$system/scores.scp"
}

# score_ldrl TASK SYSTEM OPTIONS...
score_ldrl() {
  local data=data/$1/train exp=exp/$1 system=$2
  steps/train_ldrl.sh --config exp/conf/backends/ldrl.conf ${search:+"--search=$exp/search/search.txt"} "${@:3}" \
    "$data" "$exp/train/ivectors.scp" "$exp/lookup.ark" "$exp/$system/backend.mdl"
  steps/score_speakers.sh "$exp/$system/backend.mdl" "$data" "$exp"/{train,test}/ivectors.scp "$exp/$system/scores.scp"
}

for task in $tasks; do
  exp=exp/$task
  spawn steps/score_gmm_ubm.sh --adapt means --relevance "$relevance" \
    "$exp/ubm.mdl" "data/$task/train" "$exp/train/stats.scp" "$exp/test/feats.scp" "$exp/gmm_ubm/scores.scp"
  for system in ivector_plda ivector_cosine ivector_cosine_plain elm; do
    spawn score_baseline "$task" "$system"
  done
  for variant in ldl lrl ldrl; do
    spawn score_ldrl "$task" "$variant" --variant "$variant"
  done
  spawn score_ldrl "$task" ldrl_random_table --random-table true
  [ "$anchors" = table ] || spawn score_ldrl "$task" ldrl_eq12 --anchors table
done
wait_all

# With --network, a pretrained network's embeddings meet PLDA and LDRL too.
for task in ${network:+$tasks}; do
  data=data/$task exp=exp/$task vectors=(exp/"$task"/network/{train,test}/embeddings.scp)
  steps/extract_embeddings.sh --config exp/conf/network.conf "$data/train" "${vectors[0]}"
  steps/extract_embeddings.sh --config exp/conf/network.conf "$data/test" "${vectors[1]}"
  steps/train_backend.sh --config exp/conf/backends/pretrained_plda.conf \
    "$data/train" "${vectors[0]}" "$exp/pretrained_plda/backend.mdl"
  steps/train_ldrl.sh --config exp/conf/backends/ldrl_pretrained.conf \
    "$data/train" "${vectors[0]}" "$exp/lookup.ark" "$exp/ldrl_pretrained/backend.mdl"
  for system in pretrained_plda ldrl_pretrained; do
    steps/score_speakers.sh "$exp/$system/backend.mdl" "$data/train" "${vectors[@]}" "$exp/$system/scores.scp"
  done
done
