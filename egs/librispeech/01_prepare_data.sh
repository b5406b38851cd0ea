#!/usr/bin/env bash
# LibriSpeech to data/{train,enroll,test} and data/trials.
. "$(dirname "$0")/../../utils/stage.sh"

roots=()
[ -z "$corpus" ] || roots+=("$corpus")
if $download; then
  run_inline data/download spkrec download-librispeech "--url=$mirror" "--checksums=$(from_caller "$checksums")" \
    ${corpus:+"--have=$corpus"} "$train_subsets,$test_subsets" data/download
  roots+=(data/download)
fi
[ ${#roots[@]} -gt 0 ] || die "name LibriSpeech's folder with --corpus DIR, or fetch it (7 GB) with --download true"
run_inline data spkrec prepare-librispeech "--train=$train_subsets" "--test=$test_subsets" \
  "--enroll-utterances=$enroll_utterances" "${roots[@]}" data
