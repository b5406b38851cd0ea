#!/usr/bin/env bash
# LDRL, its ablations and controls, and the baselines, each in exp/TASK/SYSTEM.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

score_system() {
  local out=exp/$task data=data/$task/train vectors=exp/$task/train/ivectors.scp model=exp/$task/$1/backend.mdl
  local baseline=(train_backend.sh "$data" "$vectors" "$model" "--seed=$seed")
  local ldrl=(train_chosen_ldrl "$data" "$vectors" "$out/lookup.ark" "$model")
  case $1 in
  gmm_ubm)
    score_gmm_ubm.sh "$out/ubm.mdl" "$data" "$out/train/stats.scp" "$out/test/feats.scp" "$out/$1/scores.scp" \
      --adapt=means "--relevance=$relevance"
    return
    ;;
  ivector_plda) "${baseline[@]}" --method=plda --plda-rank=100 ;;
  ivector_cosine) "${baseline[@]}" --method=cosine "--transform=whiten,length-norm,wccn" ;;
  ivector_cosine_plain) "${baseline[@]}" --method=cosine --transform=none ;;
  elm) "${baseline[@]}" --method=elm "--transform=whiten,length-norm,wccn,length-norm" ;;
  ldrl | ldl | lrl) "${ldrl[@]}" "--variant=$1" ;;
  ldrl_random_table) "${ldrl[@]}" --random-table=true ;;
  ldrl_eq12) "${ldrl[@]}" --anchors=table ;;
  esac
  score_speakers.sh "$model" "$data" "$vectors" "$out/test/ivectors.scp" "$out/$1/scores.scp"
}
score_task() { side_by_side score_system "${systems[@]}"; }
for_each_task score_task
