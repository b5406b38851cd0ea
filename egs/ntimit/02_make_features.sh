#!/usr/bin/env bash
# Each feature at 8 kHz: static, with no mean normalisation and no VAD.
. "$(dirname "$0")/systems.sh"

read -ra more <<<"--vad=false $feature_options"
make_features() {
  local settings=("--feature=${1%/*}" --sample-frequency=8000 --low-freq=0 --delta-order=0 --cmn=none)
  case $1 in
  mfcc/* | plp/*) settings+=(--style=htk --num-mel-bins=26 --num-ceps=19 --keep-c0=false) ;;
  ssc/*) settings+=(--num-mel-bins=19 --window-type=hamming) ;;
  esac
  make_features.sh "data/${1#*/}" "exp/$1" "${settings[@]}" "${more[@]}"
}
{ each train && each test; } | for_each_line make_features
