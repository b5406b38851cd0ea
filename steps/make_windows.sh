#!/usr/bin/env bash
# Usage: make_windows.sh [options] DATA WINDOWS
# Runs make-windows. If DATA has `segments`, they are taken for the speech.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 2 "$@"
data=${arguments[0]} windows=${arguments[1]}

[ ! -f "$data/segments" ] || options=("--segments=$data/segments" "${options[@]}")
jobs=$(count_jobs "$data/wav.scp")
run_jobs "$windows" "$jobs" spkrec make-windows "--shard=JOB/$jobs" "${options[@]}" "scp:$data/wav.scp" "$windows.JOB"
job_files "$windows.JOB" "$jobs"
run_inline "$windows" spkrec join-tables "${files[@]}" "$windows"
