#!/usr/bin/env bash
# VoxCeleb1's official verification trials, or its identification split.
# Usage: run.sh --corpus DIR [--task verification|identification] [options]
. "$(dirname "$0")/../../utils/recipe.sh"
option task verification "verification or identification"
option list "" "the task's list, if it is not in the corpus's folder"
option trials original "the verification list: original, extended or hard (VoxCeleb1-O, -E or -H)"
option train_corpus "" "VoxCeleb2's folder, to train on"
choices trials original extended hard
choices task verification identification
. "$root/local/system_options.sh"
option num_components 1024
option rank 400
option ivector_iterations 5
apply_preset "$@"
start_recipe "$@"
case $task in
verification) imply protocols trials ;;
identification) imply enroll_set train ;;
esac

stage ./01_prepare_data.sh "Prepare VoxCeleb1"
. "$root/local/system_stages.sh"
finish_recipe
