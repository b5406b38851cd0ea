#!/usr/bin/env bash
# Usage: train_vae.sh [options] DATA FEATS.scp [AUGMENTED_FEATS.scp...] NETWORK
# Runs train-vae. The augmented copies come from make_features.sh with --augment or --speed.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
last=$((${#arguments[@]} - 1))
data=${arguments[0]} tables=("${arguments[@]:1:last-1}") network=${arguments[last]}

run_training "$network" spkrec train-vae "--device=$SPKREC_DEVICE" "${options[@]}" "${tables[@]/#/scp:}" "$data/utt2spk" "$network"
