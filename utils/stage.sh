# shellcheck shell=bash
# Every numbered stage sources this first. Run by itself, a stage goes through its run.sh, which has the options.
if [ -z "${SPKREC_LOGS:-}" ]; then
  stage_file=${0##*/}
  exec "$(dirname "$0")/run.sh" "$@" --stage "${stage_file%%_*}" --stop-stage "${stage_file%%_*}"
fi
. "$SPKREC_ROOT/utils/jobs.sh"

# A path that the user gave, as it reads from the work folder.
from_caller() { case $1 in '' | /*) echo "$1" ;; *) echo "$SPKREC_CALLER/$1" ;; esac }
