#!/usr/bin/env bash
# Usage: apply_embedder.sh [options] EMBEDDER FEATS.scp VECTORS.scp
# Runs apply-embedder, for a model from train_embedder.sh.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
embedder=${arguments[0]} feats=${arguments[1]} vectors=${arguments[2]}

map_table "$feats" "$vectors" 200 spkrec apply-embedder "${options[@]}" "$embedder"
