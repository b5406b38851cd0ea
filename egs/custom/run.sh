#!/usr/bin/env bash
# Train a speaker-recognition system on your own recordings, and measure it.
# Usage: run.sh --corpus DIR [options]
# DIR holds train, enroll and test, each a Kaldi data directory or a folder of speakers' folders, and
# optionally trials.
. "$(dirname "$0")/../../utils/recipe.sh"
. "$root/local/custom_options.sh"
start_recipe "$@"

stage 01_prepare_data.sh "Prepare the data"
. "$root/local/custom_stages.sh"
finish_recipe
