#!/usr/bin/env bash
# MFCCs with deltas and mean normalisation, of the frames that hold speech.
. "$(dirname "$0")/../../utils/stage.sh"

read -ra more <<<"--cmn=$cmn $feature_options"
make_features() {
  make_features.sh "data/$1" "exp/mfcc/$1" "--sample-frequency=$sample_rate" "--channel=$channel" \
    "--num-ceps=$num_ceps" --num-mel-bins=30 --high-freq=-400 --delta-window=3 --center --cmn-window=300 \
    --vad-energy-threshold=5.5 --round-to-power-of-two=false "${more[@]}"
}
for_each_set make_features
