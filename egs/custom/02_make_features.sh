#!/usr/bin/env bash
# Features with deltas, of the frames that hold speech.
. "$(dirname "$0")/../../local/custom_systems.sh"

# A recording's mean holds both the microphone and the voice, so only half of it is removed.
read -ra more <<<"--center --cmn-window=300 --cmn-share=0.5 $feature_options"
make_features() {
  make_features.sh "data/$1" "$exp/$1" "${frame_options[@]}" "--subsample=$(subsample_of "$1")" "${more[@]}"
}
for_each_set make_features
