#!/usr/bin/env bash
# An i-vector for each utterance.
. "$(dirname "$0")/../../utils/stage.sh"

extract() {
  extract_ivectors.sh exp/mfcc/extractor.mdl "exp/mfcc/$1/stats.scp" "exp/mfcc/$1/ivectors.scp"
}
for_each_set extract
