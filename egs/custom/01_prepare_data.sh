#!/usr/bin/env bash
# The corpus to data/{train,enroll,test} and data/trials.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name your recordings with --corpus DIR; egs/demo/run.sh needs none"
here data prepare-custom "--base=$SPKREC_CALLER" "--embeddings=$embeddings" "$corpus" data
