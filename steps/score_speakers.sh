#!/usr/bin/env bash
# Usage: score_speakers.sh [options] BACKEND ENROLL_DATA ENROLL.scp TEST.scp SCORES.scp
# Runs score-speakers.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 5 "$@"
backend=${arguments[0]} data=${arguments[1]} enroll=${arguments[2]} test=${arguments[3]} scores=${arguments[4]}

map_table "$test" "$scores" 2000 spkrec score-speakers "${options[@]}" "$backend" "scp:$enroll" "$data/utt2spk"
