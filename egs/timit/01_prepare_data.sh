#!/usr/bin/env bash
# The corpus to data/PROTOCOL/{train,test}. With --folds these hold every sentence, and each split is in
# data/PROTOCOL/foldN/{train,test}. Later stages loop over $tasks, which are the splits' folders.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name TIMIT's folder with --corpus DIR"
for protocol in $protocol_names; do
  run_inline "data/$protocol" spkrec prepare-timit "--protocol=$protocol" "--folds=$folds" "--test-seconds=$test_seconds" \
    "$corpus" "data/$protocol"
done
