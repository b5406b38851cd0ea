#!/usr/bin/env bash
# A MAP-adapted mixture for each speaker, and its log-likelihood ratios.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features)

for feature in $features; do
  spawn steps/score_gmm_ubm.sh --relevance "$gmm_relevance" "exp/$feature/ubm.mdl" \
    data/train "exp/$feature/train/stats.scp" "exp/$feature/test/feats.scp" "exp/$feature/gmm_ubm/speakers.scp"
done
wait_all
