#!/usr/bin/env bash
# Statistics up to the second order. Every later system starts from these.
. "$(dirname "$0")/systems.sh"

compute_stats() {
  compute_stats.sh "exp/${1%/*}/ubm.mdl" "exp/$1/feats.scp" "exp/$1/stats.scp" --order=2
}
each train test | for_each_line compute_stats
