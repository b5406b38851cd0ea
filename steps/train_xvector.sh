#!/usr/bin/env bash
# Usage: train_xvector.sh DATA FEATS.scp [AUGMENTED_FEATS.scp...] NETWORK [train-xvector options]
# The augmented copies come from make_features.sh with --augment or --speed.
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"
data=$1 tables=("scp:$2") network=$3

find_lost "$2"
shift 3
while [ $# -gt 0 ] && [ "${1#--}" = "$1" ]; do
  tables+=("scp:$network") network=$1
  shift
done
launch "$network" 1 train-xvector "--device=$SPKREC_DEVICE" "${lost[@]}" "$@" "${tables[@]}" "$data/utt2spk" "$network"
