#!/usr/bin/env bash
# Usage: extract_embeddings.sh [--network campplus] [--max-lost 0.1] [options] DATA EMBEDDINGS.scp
# Runs extract-embeddings, and lists each utterance that gave none in the file `lost` beside the script.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 2 "$@"
data=${arguments[0]} embeddings=${arguments[1]}
take_option network campplus
network=$value

map_audio "$data" "$embeddings" spkrec extract-embeddings "--device=$SPKREC_DEVICE" "$network"
