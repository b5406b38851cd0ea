#!/usr/bin/env bash
# I-vectors with PLDA.
. "$(dirname "$0")/systems.sh"

ivector_system() {
  train_ivector_extractor.sh "exp/${1%/*}/ubm.mdl" "exp/${1%/*}/train/stats.scp" "exp/$1/extractor.mdl" \
    "--rank=$(rank_of "$1")" "--iterations=$ivector_iterations" "--tolerance=$ivector_tolerance" "--seed=$seed"
  score_vectors "$1" extract_ivectors.sh "exp/$1/extractor.mdl" "$ivector_transform"
}
each ivector_plda | for_each_line ivector_system
