#!/usr/bin/env bash
# Usage: train_embedder.sh --module FILE.py [options] DATA FEATS.scp EMBEDDER
# Runs train-embedder, for an embedder of your own.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
data=${arguments[0]} feats=${arguments[1]} embedder=${arguments[2]}

run_job "$embedder" spkrec train-embedder "${options[@]}" "scp:$feats" "$data/utt2spk" "$embedder"
