#!/usr/bin/env bash
# The speaker task of the Fearless Steps Challenge, with LDRL and its baselines.
# Usage: run.sh --corpus DIR [options]
# DIR holds, at any depth, the audio and a key with uttID2spkID in its name. Audio that no key labels
# is ranked in exp/submission.txt.
. "$(dirname "$0")/../../utils/recipe.sh"
option held_out 0.2 "share of each speaker's labelled utterances to test on"
option num_components 256 "Gaussians in the UBM"
option rank 100 "dimension of the i-vectors"
. "$root/local/ldrl_options.sh"
option sample_rate 8000
option num_ceps 24
option num_mel_bins 32
start_recipe "$@"
export tasks=apollo:$num_components:$rank top=5

stage 01_prepare_data.sh "Prepare the data"
. "$root/local/ldrl_stages.sh"
stage 07_submit.sh "Rank speakers for the unlabelled audio"
stage 08_report.sh "Measure and report"
finish_recipe
