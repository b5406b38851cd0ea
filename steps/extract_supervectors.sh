#!/usr/bin/env bash
# Usage: extract_supervectors.sh [options] PCA STATS.scp VECTORS.scp
# Runs extract-supervectors.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
pca=${arguments[0]} stats=${arguments[1]} vectors=${arguments[2]}

map_table "$stats" "$vectors" 1000 spkrec extract-supervectors "--device=$SPKREC_DEVICE" "${options[@]}" "$pca"
