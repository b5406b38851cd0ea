#!/usr/bin/env bash
# The universal background model, and each utterance's statistics.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

make_task_stats() { make_stats "exp/$task" "$components"; }
for_each_task make_task_stats
