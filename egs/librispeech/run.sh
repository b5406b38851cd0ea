#!/usr/bin/env bash
# Identification and verification across chapters of LibriSpeech, on readers unseen in training.
# Usage: run.sh --corpus DIR [options], or run.sh --download true [options]
. "$(dirname "$0")/../../utils/recipe.sh"
option train_subsets train-clean-100 "subsets to train on, separated by commas"
option test_subsets dev-clean,dev-other "subsets whose readers are enrolled and tested"
option enroll_utterances 8 "most utterances to enrol, from a reader's first chapter"
option download false "fetch the subsets that --corpus lacks from OpenSLR, into WORK/data/download"
option mirror "" "an address to fetch from in OpenSLR's place"
option checksums "" "md5sum's output, in place of the published checksums"
. "$root/local/system_options.sh"
option ivector_iterations 4
apply_preset "$@"
start_recipe "$@"

stage ./01_prepare_data.sh "Prepare LibriSpeech"
. "$root/local/system_stages.sh"
finish_recipe
