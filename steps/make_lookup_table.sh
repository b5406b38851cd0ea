#!/usr/bin/env bash
# Usage: make_lookup_table.sh [options] DATA RAW_FEATS.scp LOOKUP.ark
# Runs make-lookup-table. The features come from make_features.sh with --cmn=none --delta-order=0.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
data=${arguments[0]} feats=${arguments[1]} lookup=${arguments[2]}

run_job "$lookup" spkrec make-lookup-table "${options[@]}" "scp:$feats" "$data/utt2spk" "ark:$lookup"
