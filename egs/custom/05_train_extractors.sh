#!/usr/bin/env bash
# The embedders that need training: an i-vector extractor, a supervector PCA, a network, or one of your own.
. "$(dirname "$0")/../../utils/stage.sh"

while read -ra row; do
  step=${row[0]} config=${row[1]} model=${row[2]} inputs=("${row[@]:3}")
  spawn --cores=all "steps/$step" --config "$config" "${inputs[@]}" "$model"
done <exp/plan/embedders
