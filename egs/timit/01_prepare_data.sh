#!/usr/bin/env bash
# The corpus to data/PROTOCOL/{train,test}.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name TIMIT's folder with --corpus DIR"
for task in $tasks; do
  run_inline "data/$task" spkrec prepare-timit "--protocol=$task" "$corpus" "data/$task"
done
