#!/usr/bin/env bash
# An i-vector for each utterance.
. "$(dirname "$0")/../../utils/stage.sh"

for set in train enroll test; do
  extract_ivectors.sh exp/mfcc/extractor.mdl "exp/mfcc/$set/stats.scp" "exp/mfcc/$set/ivectors.scp"
done
