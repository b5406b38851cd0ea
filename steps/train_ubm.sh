#!/usr/bin/env bash
# Usage: train_ubm.sh [options] FEATS.scp UBM
# Runs train-ubm.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 2 "$@"
feats=${arguments[0]} ubm=${arguments[1]}

run_em "$ubm" spkrec train-ubm "--device=$SPKREC_DEVICE" "${options[@]}" "scp:$feats" "$ubm"
