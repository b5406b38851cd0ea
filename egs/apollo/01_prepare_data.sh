#!/usr/bin/env bash
# The corpus to data/{labelled,unlabelled}, and the labelled part to data/apollo/{train,test}.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name the folder of Fearless Steps with --corpus DIR"
here data prepare-apollo "$corpus" data
here data/apollo hold-out "--share=$held_out" "--seed=$seed" data/labelled data/apollo
