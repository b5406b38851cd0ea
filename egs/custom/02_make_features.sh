#!/usr/bin/env bash
# Features for each front end and set. The lists and config files in exp/plan come from the preset.
. "$(dirname "$0")/../../utils/stage.sh"

# Clips that the trained system would refuse to answer count as lost.
while read -r data refused; do
  spawn run_job "$refused" spkrec screen-audio --config exp/plan/screening.conf "$data" "$refused"
done <exp/plan/screening
wait_all

# The step is make_features.sh, or import_features.sh for ready-made ones.
while read -r cores step config data folder; do
  spawn "--cores=$cores" "steps/$step" --config "$config" "$data" "$folder"
done <exp/plan/features
wait_all
