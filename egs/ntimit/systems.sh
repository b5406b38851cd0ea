# shellcheck shell=bash
# What the stages share. A system is named FEATURE/SYSTEM, and its scores are exp/FEATURE/SYSTEM/speakers.scp.
. "$(dirname "$0")/../../utils/stage.sh"

IFS=, read -ra feature_list <<<"$features"
supervectors=(supervector supervector_standardised extended)

# each NAME... prints FEATURE/NAME for every feature and name.
each() {
  local feature name
  for feature in "${feature_list[@]}"; do
    for name in "$@"; do echo "$feature/$name"; done
  done
}

has_feature() { case ,$features, in *,"$1",*) ;; *) return 1 ;; esac }

ablations() {
  each extended_without_{means,weights,likelihoods,bhattacharyya,hellinger}
  if has_feature pitch; then echo pitch/extended_small; fi
}

fusions() {
  local kind suffix
  for suffix in "" _oracle; do
    for kind in "${supervectors[@]}"; do
      each "fusion_$kind$suffix"
      [ ${#feature_list[@]} -eq 1 ] || echo "all/fusion_$kind$suffix"
    done
  done
  if has_feature glomm && [ ${#feature_list[@]} -gt 1 ]; then echo all/fusion_extended_without_glomm; fi
}

# for_each_line COMMAND runs `COMMAND LINE` for the lines of standard input, side by side.
for_each_line() {
  local lines=() line
  while IFS= read -r line; do lines+=("$line"); done
  side_by_side "$1" "${lines[@]}"
}

rank_of() {
  case $1 in
  pitch/extended | pitch/extended_without_*) echo "$pitch_extended_rank" ;;
  pitch/*) echo "$pitch_rank" ;;
  *) echo "$rank" ;;
  esac
}

# score_vectors FEATURE/SYSTEM EXTRACTION_STEP MODEL TRANSFORM
score_vectors() {
  local folder=exp/${1%/*} vectors=${1#*/}.scp part
  for part in train test; do "$2" "$3" "$folder/$part/stats.scp" "$folder/$part/$vectors"; done
  train_backend.sh data/train "$folder/train/$vectors" "exp/$1/backend.mdl" "--transform=$4" \
    "--plda-rank=$plda_rank" "--plda-iterations=$plda_iterations"
  score_speakers.sh "exp/$1/backend.mdl" data/train "$folder"/{train,test}/"$vectors" "exp/$1/speakers.scp"
}

supervector_system() {
  local folder=exp/${1%/*} settings=("--relevance=$relevance")
  case $1 in glomm/* | pitch/*) settings=("--relevance=$few_relevance") ;; esac
  case ${1#*/} in
  supervector) settings+=(--blocks=standard --standardise=false) ;;
  supervector_standardised) settings+=(--blocks=standard) ;;
  extended_without_*) settings+=("--without=${1##*_}") ;;
  esac
  train_supervector_pca.sh "$folder/ubm.mdl" "$folder/train/stats.scp" "exp/$1/pca.mdl" "${settings[@]}" \
    "--rank=$(rank_of "$1")" "--iterations=$pca_iterations" "--seed=$seed"
  score_vectors "$1" extract_supervectors.sh "exp/$1/pca.mdl" "$supervector_transform"
}
