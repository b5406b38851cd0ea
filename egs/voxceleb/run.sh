#!/usr/bin/env bash
# VoxCeleb1's official verification trials, or its identification split.
# Usage: run.sh --corpus DIR [--task verification|identification] [options]
. "$(dirname "$0")/../../utils/recipe.sh"
option task verification "verification or identification"
option list "" "the task's list, if it is not in the corpus's folder"
choices task verification identification
. "$root/local/custom_options.sh"
option num_components 1024
option rank 400
option ivector_iterations 5
apply_preset "$@"
start_recipe "$@"
case $task in
verification) export protocols=trials ;;
identification) export enroll_set=train ;;
esac

stage 01_prepare_data.sh "Prepare VoxCeleb1"
. "$root/local/custom_stages.sh"
finish_recipe
