# shellcheck shell=bash
# Every numbered stage sources this first. Run by itself, a stage goes through its run.sh, which has the options.
if [ -z "${SPKREC_LOGS:-}" ]; then
  stage_file=${0##*/}
  exec "$(dirname "$0")/run.sh" "$@" --stage "${stage_file%%_*}" --stop-stage "${stage_file%%_*}"
fi
. "$SPKREC_ROOT/utils/jobs.sh"
