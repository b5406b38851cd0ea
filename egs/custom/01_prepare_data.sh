#!/usr/bin/env bash
# The corpus to data/{train,enroll,test} and data/trials.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name your recordings with --corpus DIR; egs/demo/run.sh needs none"
[ ! -e exp/system/speakers.db ] || echo "  If the models change, stage 8 will stop rather than strand the speakers in exp/system."
here data prepare-custom "--base=$SPKREC_CALLER" "--embeddings=$embeddings" "$corpus" data
