#!/usr/bin/env bash
# Each kind of vector, for each utterance.
. "$(dirname "$0")/../../local/custom_systems.sh"

extract() {
  local step=extract_supervectors.sh
  [ "$kind" != ivectors ] || step=extract_ivectors.sh
  "$step" "$exp/$kind.mdl" "$exp/$1/stats.scp" "$exp/$1/$kind.scp"
}
for kind in $(vector_kinds); do for_each_set extract; done
