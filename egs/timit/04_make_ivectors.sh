#!/usr/bin/env bash
# The extractor, and an i-vector for each utterance.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)

for task in $tasks; do
  exp=exp/$task
  steps/train_ivector_extractor.sh --config "$conf/ivectors.conf" --config "exp/conf/$task/ivectors.conf" \
    "$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/extractor.mdl"
  steps/extract_ivectors.sh "$exp/extractor.mdl" "$exp/train/stats.scp" "$exp/train/ivectors.scp"
  steps/extract_ivectors.sh "$exp/extractor.mdl" "$exp/test/stats.scp" "$exp/test/ivectors.scp"
done
