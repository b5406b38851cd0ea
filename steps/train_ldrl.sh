#!/usr/bin/env bash
# Usage: train_ldrl.sh [options] DATA VECTORS.scp LOOKUP.ark BACKEND
# Runs train-ldrl.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 4 "$@"
data=${arguments[0]} vectors=${arguments[1]} lookup=${arguments[2]} backend=${arguments[3]}

run_job "$backend" spkrec train-ldrl "${options[@]}" "scp:$vectors" "ark:$lookup" "$data/utt2spk" "$backend"
