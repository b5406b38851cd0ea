#!/usr/bin/env bash
# A back end for each branch, and its scores of the test's trials and of the calibration's.
. "$(dirname "$0")/../../local/custom_systems.sh"

enroll=$(data_of enroll)

score_gmm_ubm() {
  score_gmm_ubm.sh "$exp/ubm.mdl" "$enroll" "$exp/$(tables_of enroll)/stats.scp" "$exp/test/feats.scp" "$1/speakers.scp"
  launch "$1/scores.txt" 1 pick-trials "--lost=$exp/test/lost" "$enroll/utt2spk" "scp:$1/speakers.scp" \
    data/trials "$1/scores.txt"
}

# train_back_end SYSTEM DATA OUT
train_back_end() {
  local vectors more settings=("--score-norm=$score_norm" "--cohort-top=$cohort_top")
  vectors=$(table_of train "$1")
  case $1 in
  elm) # a classifier, so it learns the enrolled speakers themselves
    train_backend.sh "$enroll" "$(table_of enroll elm)" "$3/backend.mdl" --method=elm "--seed=$seed"
    return
    ;;
  ldrl*)
    make_lookup_table.sh "$2" "$vectors" "$3/lookup.ark" "--seed=$seed"
    train_ldrl.sh "$2" "$vectors" "$3/lookup.ark" "$3/backend.mdl" "--seed=$seed" "${settings[@]}"
    return
    ;;
  *_cosine) more=(--method=cosine "--transform=whiten,length-norm,wccn") ;;
  *_nap) read -ra more <<<"--method=cosine --transform=nap,length-norm --cohort-of=speakers $backend_options" ;;
  *) read -ra more <<<"--plda-smoothing=0.5 $backend_options" ;;
  esac
  [ ! -f "$2/utt2session" ] || settings+=("--utt2session=$2/utt2session")
  [ -z "$augment" ] || settings+=("--augmented=scp:$(table_of augmented "$1")" "--lost=$exp/augmented/lost")
  train_backend.sh "$2" "$vectors" "$3/backend.mdl" "${settings[@]}" "${more[@]}"
}

# The back end for these trials has not heard their speakers.
score_calibration() {
  local back_end=$2 vectors
  vectors=$(table_of calibration "$1")
  if ! cmp -s data/train_{backend,calibration_backend}/utt2spk; then
    back_end=$2/calibration
    train_back_end "$1" data/train_calibration_backend "$back_end"
  fi
  score_trials.sh "$back_end/backend.mdl" data/calibration/enroll "$vectors" "$vectors" data/calibration/trials \
    "$2/calibration/scores.txt"
}

score_branch() {
  local exp=exp/${1%/*} system=${1#*/} out=exp/$1 inputs
  if [ "$system" = gmm_ubm ]; then
    score_gmm_ubm "$out"
    return
  fi
  train_back_end "$system" data/train_backend "$out"
  inputs=("$out/backend.mdl" "$enroll" "$(table_of enroll "$system")" "$(table_of test "$system")")
  [ "$protocols" = trials ] || score_speakers.sh "${inputs[@]}" "$out/speakers.scp"
  score_trials.sh "${inputs[@]}" data/trials "$out/scores.txt"
  [[ " ${members[*]-} " != *" $1 "* ]] || score_calibration "$system" "$out"
}
side_by_side score_branch "${branches[@]}"
