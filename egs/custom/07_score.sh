#!/usr/bin/env bash
# A back end for each system, its scores, and exp/scores.txt.
. "$(dirname "$0")/../../local/custom_systems.sh"

enroll=data/$enroll_set

score_gmm_ubm() {
  score_gmm_ubm.sh "$exp/ubm.mdl" "$enroll" "$exp/$enroll_set/stats.scp" "$exp/test/feats.scp" "$1/speakers.scp"
  launch "$1/scores.txt" 1 pick-trials "--lost=$exp/test/lost" "$enroll/utt2spk" "scp:$1/speakers.scp" \
    data/trials "$1/scores.txt"
}

# train_back_end SYSTEM VECTORS OUT. The ELM is a classifier, so it learns the enrolled speakers themselves.
train_back_end() {
  local settings
  case $1 in
  ldrl)
    make_lookup_table.sh data/train "$exp/train/$2" "$3/lookup.ark" "--seed=$seed"
    train_ldrl.sh data/train "$exp/train/$2" "$3/lookup.ark" "$3/backend.mdl" "--seed=$seed"
    ;;
  elm) train_backend.sh "$enroll" "$exp/$enroll_set/$2" "$3/backend.mdl" --method=elm "--seed=$seed" ;;
  *_cosine) train_backend.sh data/train "$exp/train/$2" "$3/backend.mdl" --method=cosine "--transform=whiten,length-norm,wccn" ;;
  *)
    read -ra settings <<<"--plda-smoothing=0.5 $backend_options"
    [ ! -f data/train/utt2session ] || settings+=(--utt2session=data/train/utt2session)
    train_backend.sh data/train "$exp/train/$2" "$3/backend.mdl" "${settings[@]}"
    ;;
  esac
}

score_system() {
  local out=$exp/$1 vectors inputs normalisation=(--cohort-top=0)
  if [ "$1" = gmm_ubm ]; then
    score_gmm_ubm "$out"
    return
  fi
  vectors=$(vectors_of "$1").scp
  train_back_end "$1" "$vectors" "$out"
  case $1/$score_norm in
  elm/*) ;;
  */snorm) normalisation=("--cohort=scp:$exp/train/$vectors") ;;
  */asnorm) normalisation=("--cohort=scp:$exp/train/$vectors" "--cohort-top=$cohort_top") ;;
  esac
  inputs=("$out/backend.mdl" "$enroll" "$exp"/{"$enroll_set",test}/"$vectors")
  [ "$protocols" = trials ] || score_speakers.sh "${inputs[@]}" "$out/speakers.scp" "${normalisation[@]}"
  score_trials.sh "${inputs[@]}" data/trials "$out/scores.txt" "${normalisation[@]}"
}
side_by_side score_system "${system_list[@]}"
here exp/scores.txt concatenate "$exp/${system_list[0]}/scores.txt" exp/scores.txt
