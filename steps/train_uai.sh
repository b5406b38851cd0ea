#!/usr/bin/env bash
# Usage: train_uai.sh [--xvector NETWORK] [options] DATA FEATS.scp [AUGMENTED_FEATS.scp...] NETWORK
# Runs train-uai. Without --xvector, it first trains an x-vector network on the same tables, beside its own.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
last=$((${#arguments[@]} - 1))
data=${arguments[0]} tables=("${arguments[@]:1:last-1}") network=${arguments[last]}
take_option seed 0
shared=("--device=$SPKREC_DEVICE" "--seed=$value")
take_option xvector ""
xvector=${value:-${network%.mdl}_xvector.mdl}

[ -n "$value" ] ||
  run_training "$xvector" spkrec train-xvector "${shared[@]}" "${tables[@]/#/scp:}" "$data/utt2spk" "$xvector"
run_training "$network" spkrec train-uai "${shared[@]}" "${options[@]}" "$xvector" "${tables[@]/#/scp:}" "$data/utt2spk" "$network"
