#!/usr/bin/env bash
# Usage: train_backend.sh [options] DATA VECTORS.scp BACKEND
# Runs train-backend.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
data=${arguments[0]} vectors=${arguments[1]} backend=${arguments[2]}

run_job "$backend" spkrec train-backend "${options[@]}" "scp:$vectors" "$data/utt2spk" "$backend"
