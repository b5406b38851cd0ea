#!/usr/bin/env bash
# Each embedder's vector of each utterance.
. "$(dirname "$0")/../../utils/stage.sh"

while read -ra row; do
  cores=${row[0]} step=${row[1]} config=${row[2]} vectors=${row[3]} inputs=("${row[@]:4}")
  spawn "--cores=$cores" "steps/$step" --config "$config" "${inputs[@]}" "$vectors"
done <exp/plan/vectors
wait_all
