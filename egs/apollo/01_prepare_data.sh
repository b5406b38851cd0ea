#!/usr/bin/env bash
# The corpus to data/{labelled,unlabelled}, and the labelled part to data/apollo/{train,test}.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name the folder of Fearless Steps with --corpus DIR"
run_inline data spkrec prepare-apollo "$corpus" data
run_inline data/apollo spkrec hold-out "--share=$held_out" "--seed=$seed" data/labelled data/apollo
