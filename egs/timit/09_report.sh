#!/usr/bin/env bash
# exp/results.tsv and exp/report.html, with the paper's figures beside ours.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

[ "$xvectors" = false ] || systems+=(xvector_plda ldrl_xvector)
measured=() extras=()
measure_task() {
  measure_systems "$task"
  measured+=("exp/$task/measured.json")
  extras+=("--section=exp/$task/ldrl.json" "--lost=exp/$task"/{train,test}/lost)
}
for_each_task measure_task
grids=()
[ "$grid" = false ] || grids=(exp/grid/measured.json)
launch exp/paper.json 1 compare-with-ldrl-paper "${measured[@]}" ${grids[@]+"${grids[@]}"} exp/paper.json
make_report.sh "--title=LDRL on ${corpus##*/}" ${note:+"--note=$note"} --section=exp/paper.json "${extras[@]}" \
  "${measured[@]}"
