#!/usr/bin/env bash
# The i-vector extractor.
. "$(dirname "$0")/../../utils/stage.sh"

train_ivector_extractor.sh exp/mfcc/ubm.mdl exp/mfcc/train/stats.scp exp/mfcc/extractor.mdl \
  "--rank=$rank" "--iterations=$ivector_iterations" "--seed=$seed"
