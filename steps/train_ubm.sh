#!/usr/bin/env bash
# Usage: train_ubm.sh FEATS.scp UBM [train-ubm options]
. "$(dirname "$0")/../utils/jobs.sh"
needs 2 "$@"

train "$2" train-ubm "--device=$SPKREC_DEVICE" "${@:3}" "scp:$1" "$2"
