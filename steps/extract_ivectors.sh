#!/usr/bin/env bash
# Usage: extract_ivectors.sh EXTRACTOR STATS.scp IVECTORS.scp
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

map_table "$2" "$3" 200 extract-ivectors "--device=$SPKREC_DEVICE" "$1"
