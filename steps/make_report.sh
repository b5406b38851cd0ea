#!/usr/bin/env bash
# Usage: make_report.sh [report options] MEASUREMENTS...
# Writes exp/results.tsv and exp/report.html, with the recipe's settings and the times of the stages before.
. "$(dirname "$0")/../utils/jobs.sh"
needs 1 "$@"

[ ! -f exp/log/settings ] || set -- --settings=exp/log/settings "--times=$SPKREC_LOGS/earlier_times" "$@"
here exp/report.html report "$@" exp
