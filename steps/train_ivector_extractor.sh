#!/usr/bin/env bash
# Usage: train_ivector_extractor.sh [options] UBM STATS.scp EXTRACTOR
# Runs train-ivector-extractor.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
ubm=${arguments[0]} stats=${arguments[1]} extractor=${arguments[2]}

run_em "$extractor" spkrec train-ivector-extractor "--device=$SPKREC_DEVICE" "${options[@]}" "$ubm" "scp:$stats" "$extractor"
