#!/usr/bin/env bash
# Usage: extract_ivectors.sh [options] EXTRACTOR STATS.scp IVECTORS.scp
# Runs extract-ivectors.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
extractor=${arguments[0]} stats=${arguments[1]} ivectors=${arguments[2]}

map_table "$stats" "$ivectors" 200 spkrec extract-ivectors "--device=$SPKREC_DEVICE" "${options[@]}" "$extractor"
