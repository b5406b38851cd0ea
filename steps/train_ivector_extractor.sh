#!/usr/bin/env bash
# Usage: train_ivector_extractor.sh UBM STATS.scp EXTRACTOR [train-ivector-extractor options]
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

train "$3" train-ivector-extractor "--device=$SPKREC_DEVICE" "${@:4}" "$1" "scp:$2" "$3"
