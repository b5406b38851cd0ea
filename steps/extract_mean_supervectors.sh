#!/usr/bin/env bash
# Usage: extract_mean_supervectors.sh [options] UBM FEATS.scp SUPERVECTORS.scp
# Runs extract-mean-supervectors.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
ubm=${arguments[0]} feats=${arguments[1]} supervectors=${arguments[2]}

map_table "$feats" "$supervectors" 500 spkrec extract-mean-supervectors "--device=$SPKREC_DEVICE" "${options[@]}" "$ubm"
