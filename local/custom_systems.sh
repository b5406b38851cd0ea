# shellcheck shell=bash
# What egs/custom's stages share: the branches, each a FEATURE/SYSTEM, and where their sets and vectors are.
. "$(dirname "$0")/../../utils/stage.sh"

[ -z "$embeddings" ] || feature=embeddings augment=
read -ra features <<<"${feature//,/ }"

# `members` make the fusion and the trained system. GMM-UBM and the ELM cannot: they enrol from no vector.
branches=() members=()
for name in "${features[@]}"; do
  for system in ${systems//,/ }; do
    # One network is enough.
    case $system in *xvector*) [ "$name" = "${features[0]}" ] || continue ;; esac
    branches+=("$name/$system")
    case $system in gmm_ubm | elm) continue ;; esac
    if $fuse || [ ${#branches[@]} -eq 1 ]; then members+=("$name/$system"); fi
  done
done
if [ ${#members[@]} -gt 1 ]; then final=all/fusion; else final=${members[0]+${members[0]%/*}/calibrated}; fi
export final

# The kind of vector that a system scores; nothing for gmm_ubm.
vectors_of() {
  case $1 in
  gmm_ubm) ;;
  supervector_nap) echo means ;;
  extended | supervector*) echo "$1" ;;
  *xvector*) echo xvectors ;;
  *) echo ivectors ;;
  esac
}

# for_each_feature COMMAND runs it with `exp` as the feature's folder and `kinds` as its kinds of vector.
for_each_feature() {
  local branch
  for feature in "${features[@]}"; do
    export exp=exp/$feature kinds
    kinds=$(for branch in "${branches[@]}"; do [ "${branch%/*}" != "$feature" ] || vectors_of "${branch#*/}"; done | sort -u)
    "$1"
  done
}

needs_statistics() { [[ $kinds = *ivectors* || $kinds = *extended* || $kinds = *supervector* || $systems = *gmm_ubm* ]]; }

data_of() { case $1 in train | augmented) echo data/train_extractor ;; enroll) echo "data/$enroll_set" ;; *) echo "data/$1" ;; esac }

holds_calibration() { grep -qxF -e "$(head -n 1 data/calibration/utt2spk)" "$1/utt2spk"; }

# Where a set's tables are. Training utterances are not computed a second time to be enrolled or to calibrate.
tables_of() {
  case $1 in
  enroll) if [ "$enroll_set" = train ] && cmp -s data/{train_extractor,train}/utt2spk; then set -- train; fi ;;
  calibration) if holds_calibration data/train_extractor; then set -- train; fi ;;
  esac
  echo "$1"
}

# table_of SET SYSTEM prints the script of that set's vectors.
table_of() {
  if [ -n "$embeddings" ]; then
    echo "$(data_of "$(tables_of "$1")")/embeddings.scp"
  else
    echo "$exp/$(tables_of "$1")/$(vectors_of "$2").scp"
  fi
}

# for_each_set COMMAND runs `COMMAND SET` for the training sets, and then for the smaller sets side by side.
for_each_set() {
  local set sets=(test)
  "$1" train
  [ -z "$augment" ] || "$1" augmented
  for set in calibration enroll; do [ "$(tables_of "$set")" = train ] || sets+=("$set"); done
  side_by_side "$1" "${sets[@]}"
}

subsample_of() { case $1 in train | augmented) echo "$train_subsample" ;; *) echo 1 ;; esac }

# Neighbouring frames say much the same, so one that stands for 10 ms counts as half an observation.
frame_weight_of() { echo "--frame-weight=$(($(subsample_of "$1") * 5))e-1"; }

# read_sizes sets `num_components` and `rank` to what the feature's audio can support.
read_sizes() {
  [ -f "$exp/sizes" ] || die "$PWD/$exp/sizes is missing; run the earlier stages first"
  read -r num_components rank <"$exp/sizes"
  export num_components rank
}
