#!/usr/bin/env bash
# exp/results.tsv and exp/report.html, with the paper's figures beside ours.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_report.sh"

[ "$xvectors" = false ] || systems+=(xvector_plda ldrl_xvector)
for_each_task measure_task
[ "$grid" = false ] || compared+=(exp/grid/measured.json)
report_tasks
