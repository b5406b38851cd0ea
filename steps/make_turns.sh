#!/usr/bin/env bash
# Usage: make_turns.sh [options] WINDOWS EMBEDDINGS.scp RTTM
# Runs make-turns, with a job for every few hours of speech.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
windows=${arguments[0]} embeddings=${arguments[1]} rttm=${arguments[2]}

jobs=$(count_jobs "$windows" 50000)
run_jobs "$rttm" "$jobs" spkrec make-turns "--shard=JOB/$jobs" "${options[@]}" "$windows" "scp:$embeddings" "$rttm.JOB"
job_files "$rttm.JOB" "$jobs"
run_inline "$rttm" spkrec join-tables "${files[@]}" "$rttm"
