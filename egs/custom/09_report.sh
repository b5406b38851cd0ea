#!/usr/bin/env bash
# exp/results.tsv and exp/report.html.
. "$(dirname "$0")/../../utils/stage.sh"

# Each word is NAME=SCORES.
identified=() verified=() measured=() enroll=data/${enroll_set:-enroll}
while read -r word; do identified+=("$word"); done <exp/plan/identified
while read -r word; do verified+=("$word"); done <exp/plan/verified

while read -r word; do
  spawn run_job exp/measured/answers.json spkrec measure-answers --config exp/plan/answers.conf \
    exp/calibration.mdl "$enroll" data/test exp/measured/answers.json "$word"
  measured+=(exp/measured/answers.json)
done <exp/plan/answered
if [ ${#identified[@]} -gt 0 ]; then
  spawn run_job exp/measured/all.json spkrec measure-identification \
    "$enroll/utt2spk" data/test/utt2spk exp/measured/all.json "${identified[@]}"
  measured+=(exp/measured/all.json)
fi
spawn run_job exp/measured/trials.json spkrec measure-verification --config exp/plan/verification.conf \
  data/trials data/test/utt2spk exp/measured/trials.json "${verified[@]}"
wait_all

steps/make_report.sh --config exp/plan/report.conf "--title=${report_title:-Speaker recognition}" \
  ${report_note:+"--note=$report_note"} "${measured[@]}" exp/measured/trials.json
