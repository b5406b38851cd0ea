#!/usr/bin/env bash
# Usage: compute_stats.sh [options] UBM FEATS.scp STATS.scp
# Runs compute-stats.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
ubm=${arguments[0]} feats=${arguments[1]} stats=${arguments[2]}

map_table "$feats" "$stats" 1 spkrec compute-stats "--device=$SPKREC_DEVICE" "${options[@]}" "$ubm"
