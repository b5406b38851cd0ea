#!/usr/bin/env bash
# The extractor, and an i-vector for each utterance.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

make_task_ivectors() { make_ivectors "exp/$task" "exp/$task" "$rank"; }
for_each_task make_task_ivectors
