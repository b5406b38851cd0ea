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

# score_others TASK KIND TRAIN.scp TEST.scp PLDA_SYSTEM gives other vectors the same back ends, with no search.
score_others() {
  local data=data/$1/train exp=exp/$1 kind=$2 train=$3 test=$4 plda=$5 conf=exp/conf/backends variant system
  steps/train_backend.sh --config "$conf/$plda.conf" "$data" "$train" "$exp/$plda/backend.mdl"
  steps/train_backend.sh --config "$conf/ivector_cosine.conf" "$data" "$train" "$exp/${kind}_cosine/backend.mdl"
  steps/train_backend.sh --config "$conf/elm.conf" "$data" "$train" "$exp/elm_$kind/backend.mdl"
  for variant in ldl lrl ldrl; do
    steps/train_ldrl.sh --config "$conf/ldrl_pretrained.conf" --variant "$variant" \
      "$data" "$train" "$exp/lookup.ark" "$exp/${variant}_$kind/backend.mdl"
  done
  steps/train_ldrl.sh --config "$conf/ldrl_pretrained.conf" --random-table true \
    "$data" "$train" "$exp/lookup.ark" "$exp/ldrl_random_table_$kind/backend.mdl"
  for system in "$plda" "${kind}_cosine" {elm,ldl,lrl,ldrl,ldrl_random_table}_"$kind"; do
    steps/score_speakers.sh "$exp/$system/backend.mdl" "$data" "$train" "$test" "$exp/$system/scores.scp"
  done
  [ "$tuned" = false ] || score_tuned "$1" "ldrl_tuned_$kind" "$train" "$test"
}

# score_tuned TASK SYSTEM TRAIN.scp TEST.scp is LDRL whose lookup table holds each speaker's mean vector.
score_tuned() {
  local data=data/$1/train folder=exp/$1/$2 train=$3 test=$4
  steps/make_lookup_table.sh --standardise false "$data" "$train" "$folder/lookup.ark"
  steps/train_ldrl.sh --transform wccn,length-norm --ridge 3 --seed "$seed" \
    "$data" "$train" "$folder/lookup.ark" "$folder/backend.mdl"
  steps/score_speakers.sh "$folder/backend.mdl" "$data" "$train" "$test" "$folder/scores.scp"
}

for task in $tasks; do
  [ "$tuned" = false ] || spawn score_tuned "$task" ldrl_tuned exp/"$task"/{train,test}/ivectors.scp
  [ "$extended" = false ] || spawn score_others "$task" extended exp/"$task"/{train,test}/extended.scp extended
  [ -z "$network" ] || spawn score_others "$task" pretrained exp/"$task"/network/{train,test}/embeddings.scp pretrained_plda
done
wait_all
