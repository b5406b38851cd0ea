#!/usr/bin/env bash
# A back end for each branch, and its scores of the tests and of the calibration's trials.
. "$(dirname "$0")/../../utils/stage.sh"

while read -r data vectors lookup; do
  spawn steps/make_lookup_table.sh --seed "$seed" "$data" "$vectors" "$lookup"
done <exp/plan/lookup_tables
wait_all

# The step is train_backend.sh or train_ldrl.sh.
while read -ra row; do
  step=${row[0]} config=${row[1]} backend=${row[2]} inputs=("${row[@]:3}")
  spawn "steps/$step" --config "$config" "${inputs[@]}" "$backend"
done <exp/plan/backends
while read -r folder ubm enroll stats feats; do
  spawn steps/score_gmm_ubm.sh "$ubm" "$enroll" "$stats" "$feats" "$folder/speakers.scp"
done <exp/plan/gmm_ubms
wait_all

while read -r backend enroll enroll_vectors test_vectors scores; do
  spawn steps/score_speakers.sh "$backend" "$enroll" "$enroll_vectors" "$test_vectors" "$scores"
done <exp/plan/speaker_scores
while read -r backend enroll enroll_vectors test_vectors trials scores; do
  spawn steps/score_trials.sh "$backend" "$enroll" "$enroll_vectors" "$test_vectors" "$trials" "$scores"
done <exp/plan/trial_scores
while read -r folder _ enroll _; do
  spawn run_job "$folder/scores.txt" spkrec pick-trials "$enroll/utt2spk" "scp:$folder/speakers.scp" data/trials \
    "$folder/scores.txt"
done <exp/plan/gmm_ubms
wait_all
