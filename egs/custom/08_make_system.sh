#!/usr/bin/env bash
# The fusion and calibration, exp/scores.txt, and the trained system in exp/system.
. "$(dirname "$0")/../../utils/stage.sh"

while read -r config trials scores; do
  spawn run_inline "$scores" spkrec import-trial-scores --config "$config" "$trials" "$scores"
done <exp/plan/own_scores
wait_all

branches=()
while read -r folder; do
  spawn run_inline "$folder/branch.mdl" spkrec pack-branch "$folder/backend.mdl" "$folder/branch.mdl"
  branches+=("$folder/branch.mdl")
done <exp/plan/branches
while read -ra row; do
  folder=${row[0]} members=("${row[@]:1}")
  spawn run_inline "$folder/calibration.mdl" spkrec train-calibration --config exp/plan/calibration.conf \
    data/calibration/trials "${members[@]/%//calibration/scores.txt}" "$folder/calibration.mdl"
done <exp/plan/fusions
wait_all

if [ ${#branches[@]} -gt 0 ]; then
  spawn run_inline exp/system spkrec pack-system exp/calibration.mdl "${branches[@]}" exp/system
elif [ -d exp/system ]; then
  echo "  exp/system is from an earlier run"
fi
while read -ra row; do
  folder=${row[0]} members=("${row[@]:1}")
  spawn run_job "$folder/scores.txt" spkrec apply-calibration "$folder/calibration.mdl" data/trials \
    "${members[@]/%//scores.txt}" "$folder/scores.txt"
done <exp/plan/fusions
while read -ra row; do
  folder=${row[0]} members=("${row[@]:1}") tables=("${members[@]/#/scp:}")
  spawn run_job "$folder/speakers" spkrec calibrate-speakers "$folder/calibration.mdl" "${tables[@]/%//speakers.scp}" \
    "ark,scp:$folder/speakers.ark,$folder/speakers.scp"
done <exp/plan/speaker_fusions
wait_all

while read -r folder; do
  echo "  ${folder#exp/} cannot make a trained system, so exp/scores.txt is not calibrated" >&2
  run_inline exp/scores.txt spkrec join-tables "$folder/scores.txt" exp/scores.txt
done <exp/plan/uncalibrated
