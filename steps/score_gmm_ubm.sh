#!/usr/bin/env bash
# Usage: score_gmm_ubm.sh [options] UBM ENROLL_DATA ENROLL_STATS.scp TEST_FEATS.scp SCORES.scp
# Runs enroll-gmms, which takes the options, and score-gmms. The statistics need --order=2, unless --adapt
# leaves out the variances. The speakers' mixtures go beside the scores, as speakers.mdl.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 5 "$@"
ubm=${arguments[0]} data=${arguments[1]} stats=${arguments[2]} feats=${arguments[3]} scores=${arguments[4]}

speakers=$(dirname "$scores")/speakers.mdl
run_job "$speakers" spkrec enroll-gmms "${options[@]}" "$ubm" "scp:$stats" "$data/utt2spk" "$speakers"
map_table "$feats" "$scores" 100 spkrec score-gmms "$speakers"
