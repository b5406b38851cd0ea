#!/usr/bin/env bash
# Usage: extract_mean_supervectors.sh UBM FEATS.scp SUPERVECTORS.scp [extract-mean-supervectors options]
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

map_table "$2" "$3" 500 extract-mean-supervectors "--device=$SPKREC_DEVICE" "${@:4}" "$1"
