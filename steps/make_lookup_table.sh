#!/usr/bin/env bash
# Usage: make_lookup_table.sh DATA RAW_FEATS.scp LOOKUP.ark [make-lookup-table options]
# The features come from make_features.sh with --cmn=none --delta-order=0.
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

find_lost "$2"
launch "$3" 1 make-lookup-table "${lost[@]}" "${@:4}" "scp:$2" "$1/utt2spk" "ark:$3"
