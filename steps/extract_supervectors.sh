#!/usr/bin/env bash
# Usage: extract_supervectors.sh PCA STATS.scp VECTORS.scp
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

map_table "$2" "$3" 1000 extract-supervectors "--device=$SPKREC_DEVICE" "$1"
