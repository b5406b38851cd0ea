#!/usr/bin/env bash
# Usage: score_speakers.sh BACKEND ENROLL_DATA ENROLL.scp TEST.scp SCORES.scp [score-speakers options]
. "$(dirname "$0")/../utils/jobs.sh"
needs 5 "$@"

find_lost "$3"
map_table "$4" "$5" 2000 score-speakers "${lost[@]}" "${@:6}" "$1" "scp:$3" "$2/utt2spk"
