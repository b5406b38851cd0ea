#!/usr/bin/env bash
# exp/results.tsv and exp/report.html, with the baseline that always names the commonest speakers.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_report.sh"

task=apollo scores=exp/apollo/commonest.ark
here "$scores" score-commonest data/apollo/{train,test}/utt2spk "ark:$scores"
measure_task "none/commonest=ark:$scores"
report_tasks
