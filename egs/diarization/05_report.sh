#!/usr/bin/env bash
# exp/results.tsv, and exp/report.html with a timeline of each recording.
. "$(dirname "$0")/../../utils/stage.sh"

options=("--collar=$collar" "--uem=$(from_caller "$uem")" --recordings=data/audio/wav.scp)
[ ! -f data/audio/rttm ] || options+=(--reference=data/audio/rttm)
[ -z "$segments$num_speakers$reco2num_spk" ] || options+=("--note=Oracle: the speech or the number of speakers was given.")
run_inline exp/report.html spkrec report-turns "${options[@]}" exp/turns/all.rttm exp
