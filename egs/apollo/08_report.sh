#!/usr/bin/env bash
# exp/results.tsv and exp/report.html, as in egs/timit, with the baseline that always names the commonest speakers.
. "$(dirname "$0")/../../utils/stage.sh"

commonest=true grid=false xvectors=false "$(dirname "$0")/../timit/09_report.sh"
