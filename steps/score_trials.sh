#!/usr/bin/env bash
# Usage: score_trials.sh [options] BACKEND ENROLL_DATA ENROLL.scp TEST.scp TRIALS SCORES
# Runs score-trials.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 6 "$@"
backend=${arguments[0]} data=${arguments[1]} enroll=${arguments[2]} test=${arguments[3]} trials=${arguments[4]} scores=${arguments[5]}

inputs=("$backend" "scp:$enroll" "$data/utt2spk" "scp:$test" "$trials")
jobs=$(count_jobs "$trials" 500000)
if [ "$jobs" -eq 1 ]; then
  run_job "$scores" spkrec score-trials "${options[@]}" "${inputs[@]}" "$scores"
else
  run_jobs "$scores" "$jobs" spkrec score-trials "--shard=JOB/$jobs" "${options[@]}" "${inputs[@]}" "$scores.JOB"
  job_files "$scores.JOB" "$jobs"
  run_inline "$scores" spkrec join-tables "${files[@]}" "$scores"
fi
