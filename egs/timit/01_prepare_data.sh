#!/usr/bin/env bash
# The corpus to data/PROTOCOL/{train,test}.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

[ -n "$corpus" ] || die "name TIMIT's folder with --corpus DIR"
prepare() { here "data/$task" prepare-timit "--protocol=$task" "$corpus" "data/$task"; }
for_each_task prepare
