#!/usr/bin/env bash
# Usage: score_gmm_ubm.sh UBM ENROLL_DATA ENROLL_STATS.scp TEST_FEATS.scp SCORES.scp [enroll-gmms options]
# The statistics need --order=2, unless --adapt leaves out the variances. The speakers' mixtures go beside
# the scores, as speakers.mdl.
. "$(dirname "$0")/../utils/jobs.sh"
needs 5 "$@"
speakers=$(dirname "$5")/speakers.mdl

find_lost "$3"
launch "$speakers" 1 enroll-gmms "${lost[@]}" "${@:6}" "$1" "scp:$3" "$2/utt2spk" "$speakers"
map_table "$4" "$5" 100 score-gmms "$speakers"
