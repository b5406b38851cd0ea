#!/usr/bin/env bash
# The corpus to data/audio, with its reference as data/audio/rttm.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name your recordings with --corpus DIR. The AMI Meeting Corpus (groups.inf.ed.ac.uk/ami)" \
  "and VoxConverse (www.robots.ox.ac.uk/~vgg/data/voxconverse) are free, and have true turns"

run_inline data/audio spkrec prepare-conversations "--base=$SPKREC_CALLER" \
  "--reference=$(from_caller "$reference")" "$corpus" data/audio
