#!/usr/bin/env bash
# Usage: extract_xvectors.sh NETWORK FEATS.scp XVECTORS.scp
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

map_table "$2" "$3" 200 extract-xvectors "--device=$SPKREC_DEVICE" "$1"
