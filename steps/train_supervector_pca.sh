#!/usr/bin/env bash
# Usage: train_supervector_pca.sh [options] UBM STATS.scp PCA
# Runs train-supervector-pca. The statistics need --order=2.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
ubm=${arguments[0]} stats=${arguments[1]} pca=${arguments[2]}

run_em "$pca" spkrec train-supervector-pca "--device=$SPKREC_DEVICE" "${options[@]}" "$ubm" "scp:$stats" "$pca"
