#!/usr/bin/env bash
# The corpus to data/{train,enroll,test} and data/trials.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name your recordings with --corpus DIR; egs/demo/run.sh needs none"
[ ! -e exp/system/speakers.db ] || echo "  If the models change, stage 8 will stop rather than strand the speakers in exp/system."
run_inline data spkrec prepare-custom "--base=$SPKREC_CALLER" "--embeddings=$embeddings" \
  "--max-lost=$max_lost" "$corpus" data
