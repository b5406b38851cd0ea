#!/usr/bin/env bash
# A MAP-adapted mixture for each speaker, and its log-likelihood ratios.
. "$(dirname "$0")/systems.sh"

gmm_ubm_system() {
  score_gmm_ubm.sh "exp/$1/ubm.mdl" data/train "exp/$1/train/stats.scp" "exp/$1/test/feats.scp" \
    "exp/$1/gmm_ubm/speakers.scp" "--relevance=$gmm_relevance"
}
side_by_side gmm_ubm_system "${feature_list[@]}"
