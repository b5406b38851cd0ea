#!/usr/bin/env bash
# Usage: extract_xvectors.sh [options] NETWORK FEATS.scp XVECTORS.scp
# Runs extract-xvectors, on the CPU: it takes seconds, and a GPU would need another build of ONNX Runtime.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 3 "$@"
network=${arguments[0]} feats=${arguments[1]} xvectors=${arguments[2]}

map_table "$feats" "$xvectors" 200 spkrec extract-xvectors "${options[@]}" "$network"
