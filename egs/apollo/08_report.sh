#!/usr/bin/env bash
# exp/results.tsv and exp/report.html, with the baseline that always names the commonest speakers.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

out=exp/apollo
here "$out/commonest.ark" score-commonest data/apollo/{train,test}/utt2spk "ark:$out/commonest.ark"
measure_systems apollo "none/commonest=ark:$out/commonest.ark"
launch exp/paper.json 1 compare-with-ldrl-paper "$out/measured.json" exp/paper.json
make_report.sh "--title=LDRL on ${corpus##*/}" ${note:+"--note=$note"} --section={exp/paper,"$out/ldrl"}.json \
  "--lost=$out"/{train,test}/lost "$out/measured.json"
