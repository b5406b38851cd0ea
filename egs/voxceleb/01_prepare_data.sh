#!/usr/bin/env bash
# VoxCeleb1 to data/{train,enroll,test} and data/trials.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name VoxCeleb1's folder with --corpus DIR; it comes from Oxford's Visual Geometry Group"
run_inline data spkrec prepare-voxceleb "--task=$task" "--trials=$trials" "--list=$(from_caller "$list")" \
  "--train-corpus=$(from_caller "$train_corpus")" "$corpus" data
