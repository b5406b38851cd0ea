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
check_search
export protocol_names=apollo tasks=apollo fold_tasks="" variation="" cores=all top=5

stage ./01_prepare_data.sh "Prepare the data"
plan_with spkrec resolve-configs exp/log/settings "$root/egs/timit/conf" "$recipe/conf" exp/conf
stage ../timit/02_make_features.sh "Compute features and the lookup table"
stage ../timit/03_train_ubm.sh "Train the UBM and compute statistics"
stage ../timit/04_make_ivectors.sh "Train the extractor and extract vectors"
stage ../timit/05_search.sh "Choose LDRL's settings on held-out utterances"
stage ../timit/06_score.sh "Train the back ends and score"
stage ./07_submit.sh "Rank speakers for the unlabelled audio"
stage ./08_report.sh "Measure and report"
finish_recipe
