#!/usr/bin/env bash
# Usage: make_report.sh [options] MEASUREMENTS...
# Runs report. Writes exp/results.tsv and exp/report.html, with the recipe's settings and its stages' times.
. "$(dirname "$0")/../utils/step.sh"
read_step_options 1 "$@"

[ ! -f "$SPKREC_LOGS/earlier_times" ] || options+=(--settings=exp/log/settings "--times=$SPKREC_LOGS/earlier_times")
run_inline exp/report.html spkrec report "${options[@]}" "${arguments[@]}" exp
