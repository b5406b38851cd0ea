#!/usr/bin/env bash
# Train a speaker-recognition system on your own recordings, and measure it.
# Usage: run.sh --corpus DIR [options]
# DIR holds train, enroll and test, each a Kaldi data directory or a folder of speakers' folders, and
# optionally trials. If DIR is itself one such set, the recipe splits it.
. "$(dirname "$0")/../../utils/recipe.sh"
. "$root/local/system_options.sh"
option preset best
option embeddings "" "in place of audio: a script in each set's folder, such as xvector.scp, or an extractor's folder"
apply_preset "$@"
start_recipe "$@"

stage ./01_prepare_data.sh "Prepare the data"
. "$root/local/system_stages.sh"
finish_recipe
