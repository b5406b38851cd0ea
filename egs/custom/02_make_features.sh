#!/usr/bin/env bash
# Features with deltas, of the frames that hold speech.
. "$(dirname "$0")/../../local/custom_systems.sh"

settings=("--feature=$feature" "--sample-frequency=$sample_rate" "--channel=$channel" --high-freq=-400
  --round-to-power-of-two=false --vad-energy-threshold=4)
case $feature in
mfcc | plp) settings+=("--num-ceps=$num_ceps" --num-mel-bins=30) ;;
ssc) settings+=("--num-mel-bins=$num_ceps") ;;
glomm | pitch) settings+=(--delta-order=0 --cmn=none) ;;
esac
# A recording's mean holds both the microphone and the voice, so only half of it is removed.
read -ra more <<<"--center --cmn-window=300 --cmn-share=0.5 $feature_options"

make_features() {
  make_features.sh "data/$1" "$exp/$1" "${settings[@]}" "--subsample=$(subsample_of "$1")" "${more[@]}"
}
for_each_set make_features
