#!/usr/bin/env bash
# Usage: score_trials.sh BACKEND ENROLL_DATA ENROLL.scp TEST.scp TRIALS SCORES [score-trials options]
. "$(dirname "$0")/../utils/jobs.sh"
needs 6 "$@"
trials=$5 scores=$6

find_lost "$3" "$4"
set -- "${lost[@]}" "${@:7}" "$1" "scp:$3" "$2/utt2spk" "scp:$4" "$trials"
jobs=$(count_jobs "$trials" 500000)
if [ "$jobs" -eq 1 ]; then
  launch "$scores" 1 score-trials "$@" "$scores"
else
  launch "$scores" "$jobs" score-trials "--shard=JOB/$jobs" "$@" "$scores.JOB"
  gather "$scores" "$jobs" "$scores.JOB"
fi
