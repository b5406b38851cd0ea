#!/usr/bin/env bash
# Usage: compute_stats.sh UBM FEATS.scp STATS.scp [compute-stats options]
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

map_table "$2" "$3" 1 compute-stats "--device=$SPKREC_DEVICE" "${@:4}" "$1"
