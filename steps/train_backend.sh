#!/usr/bin/env bash
# Usage: train_backend.sh DATA VECTORS.scp BACKEND [train-backend options]
# The file `lost` beside the vectors, if there is one, names the utterances that have none.
. "$(dirname "$0")/../utils/jobs.sh"
needs 3 "$@"

find_lost "$2"
launch "$3" 1 train-backend "${lost[@]}" "${@:4}" "scp:$2" "$1/utt2spk" "$3"
