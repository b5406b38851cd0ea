#!/usr/bin/env bash
# Usage: train_supervector_pca.sh UBM STATS.scp PCA [train-supervector-pca options]
# The statistics need --order=2.
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

train "$3" train-supervector-pca "--device=$SPKREC_DEVICE" "${@:4}" "$1" "scp:$2" "$3"
