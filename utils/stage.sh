# shellcheck shell=bash
# Every numbered stage sources this first. Run by itself, a stage goes through the run.sh that last used its
# work folder, which has the options.
if [ -z "${SPKREC_STAGE:-}" ]; then
  stage_file=${0##*/} recipe=$(dirname "$0") work=$(dirname "$0") before=""
  for word in "$@"; do
    case $word in --work=*) work=${word#*=} ;; *) [ "$before" != --work ] || work=$word ;; esac
    before=$word
  done
  if [ -f "$work/exp/log/recipe" ] && grep -qxF "${stage_file%.sh}" "$work/exp/log/stages"; then
    recipe=$(<"$work/exp/log/recipe")
  fi
  exec "$recipe/run.sh" "$@" --stage "${stage_file%%_*}" --stop-stage "${stage_file%%_*}"
fi
. "$SPKREC_ROOT/utils/jobs.sh"

# A work folder may have a `steps` of its own, or take no links. Functions of the steps' names then stand in.
if [ ! steps -ef "$SPKREC_ROOT/steps" ]; then
  for step_file in "$SPKREC_ROOT"/steps/*.sh; do
    eval "steps/${step_file##*/}() { $(quoted "$step_file") \"\$@\"; }"
  done
fi

# On a cluster, each of these still trains and waits on the machine that submits the jobs.
most_side_by_side=4
spawned=()

# spawn COMMAND... adds a command to those that wait_all runs side by side.
# With --cores=all it runs now instead, for work that keeps every core busy by itself.
spawn() {
  case $1 in
  --cores=all) "${@:2}" </dev/null ;;
  --cores=shared) spawned+=("$(quoted "${@:2}")") ;;
  *) spawned+=("$(quoted "$@")") ;;
  esac
}

# Each lane takes the next command that no other has claimed.
run_lane() {
  local claims=$1 commands=("${@:2}") index
  spawned=()
  for index in "${!commands[@]}"; do
    if mkdir "$claims/$index" 2>/dev/null; then eval "${commands[index]}"; fi
  done
}

# wait_all runs what has been spawned, and fails if any of it does. On this machine the commands share --nj.
wait_all() {
  local lanes=$most_side_by_side share=$SPKREC_NJ claims lane pid pids=() status=0
  [ ${#spawned[@]} -gt 0 ] || return 0
  if is_local; then lanes=$SPKREC_NJ; fi
  [ "${SPKREC_DRY_RUN:-false}" = false ] || lanes=1
  lanes=$((lanes < ${#spawned[@]} ? lanes : ${#spawned[@]}))
  if is_local; then share=$((SPKREC_NJ / lanes)); fi
  claims=$(mktemp -d "$SPKREC_LOGS/claims.XXXXXX")
  for ((lane = 0; lane < lanes; lane++)); do
    SPKREC_NJ=$share run_lane "$claims" "${spawned[@]}" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid" || status=$?; done
  rm -r "$claims"
  spawned=()
  [ "$status" -eq 0 ] || exit "$status"
}

# A path that the user gave, as it reads from the work folder.
from_caller() { case $1 in '' | /*) echo "$1" ;; *) echo "$SPKREC_CALLER/$1" ;; esac }
