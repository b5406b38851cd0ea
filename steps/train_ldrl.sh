#!/usr/bin/env bash
# Usage: train_ldrl.sh DATA VECTORS.scp LOOKUP.ark BACKEND [train-ldrl options]
. "$(dirname "$0")/../utils/jobs.sh"
needs 4 "$@"

find_lost "$2"
launch "$4" 1 train-ldrl "${lost[@]}" "${@:5}" "scp:$2" "ark:$3" "$1/utt2spk" "$4"
