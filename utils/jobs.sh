# shellcheck shell=bash
# How stages and steps run tools. Every run leaves a log and a record, and is skipped while its record stands.
# SPKREC_CMD is the launcher, SPKREC_NJ the number of jobs, SPKREC_LOGS the folder for logs and records, and
# SPKREC_DEVICE the device that steps give to the tools that take one.
. "$(dirname "${BASH_SOURCE[0]}")/strict.sh"
[ -n "${SPKREC_ROOT:-}" ] || . "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
export SPKREC_CMD=${SPKREC_CMD:-run_local} SPKREC_NJ=${SPKREC_NJ:-1} SPKREC_LOGS=${SPKREC_LOGS:-exp/log}
export SPKREC_DEVICE=${SPKREC_DEVICE:-cpu}

# The machine that submits jobs is shared with other people.
login_node_threads=2

is_local() { [[ $SPKREC_CMD = *run_local* || $SPKREC_CMD = *run.pl* ]]; }

wants_gpu() { [[ " $* " = *" --device=cuda "* ]]; }

# count_jobs FILE [LINES_PER_JOB] prints the number of jobs, clamped to the data.
count_jobs() {
  local lines_per_job=${2:-1} jobs
  [ -f "$1" ] || die "$PWD/$1 is missing; run the earlier stages first"
  jobs=$((($(wc -l <"$1") + lines_per_job - 1) / lines_per_job))
  [ "$jobs" -le "$SPKREC_NJ" ] || jobs=$SPKREC_NJ
  echo $((jobs < 1 ? 1 : jobs))
}

# name_log NAME sets `log_stem`. The name is usually the path of the output.
name_log() {
  local name=${1#exp/}
  log_stem=$SPKREC_LOGS/${name//\//.}
  [ -d "$SPKREC_LOGS" ] || mkdir -p "$SPKREC_LOGS"
}

# find_work NAME JOBS RECORD TOOL ARGUMENTS... sets `ranges` to the jobs that must run, as words like 3:5.
find_work() {
  local name=$1 jobs=$2 record=$3 job
  shift 3
  for ((job = 1; job <= jobs; job++)); do echo "${record/%JOB.done/$job.done}"; done >>"$SPKREC_LOGS/records"
  ranges=1:$jobs
  if [ -e "${record/%JOB.done/1.done}" ] || [ -e "${record/%JOB.done/$jobs.done}" ]; then
    ranges=$(spkrec check-jobs "$name" "$jobs" "$record" -- "$@") || exit
  fi
  if [ -n "$ranges" ]; then
    : >"$SPKREC_LOGS/worked"
  elif [ -z "${SPKREC_STAGE:-}" ]; then
    echo "$name: up to date; remove $record to redo it" >&2
  fi
}

# One job here, with no bar to draw, needs no launcher, which takes as long to start as a small job does to run.
run_directly() {
  local log=$log_stem.1.log command=(spkrec "--record=$log_stem.1.done" "$@") status=0
  echo "# $(quoted "${command[@]}")" >"$log"
  OMP_NUM_THREADS=$SPKREC_NJ OPENBLAS_NUM_THREADS=$SPKREC_NJ MKL_NUM_THREADS=$SPKREC_NJ \
    "${command[@]}" >>"$log" 2>&1 </dev/null || status=$?
  echo "# Ended (code $status)" >>"$log"
  [ "$status" -ne 0 ] || return 0
  grep -av -e '^# ' -e '^progress:' "$log" | tail -n 15 >&2 || true
  die "the job ended with code $status: see $PWD/$log"
}

# run_jobs NAME JOBS spkrec TOOL ARGUMENTS... runs a tool through the launcher, with JOB from 1 to JOBS.
# On this machine, fewer jobs than SPKREC_NJ share the rest of the cores as threads.
run_jobs() {
  local name=$1 jobs=$2 threads=1 launcher=() word range ranges
  shift 3
  name_log "$name"
  find_work "$name" "$jobs" "$log_stem.JOB.done" "$@"
  [ -n "$ranges" ] || return 0
  if [ "$jobs" -eq 1 ] && [[ " $* " != *JOB* ]] && [ "$SPKREC_CMD" = run_local ] && [ ! -t 2 ] && ! wants_gpu "$@"; then
    run_directly "$@"
    return
  fi
  while IFS= read -r word; do launcher+=("$word"); done < <(split_words "$SPKREC_CMD")
  if is_local; then
    threads=$((SPKREC_NJ > jobs ? SPKREC_NJ / jobs : 1))
    launcher+=(--num-threads "$threads")
  fi
  if wants_gpu "$@"; then launcher+=(--gpu 1); fi
  for range in $ranges; do
    OMP_NUM_THREADS=$threads "${launcher[@]}" "JOB=$range" "$log_stem.JOB.log" spkrec "--record=$log_stem.JOB.done" "$@"
  done
}

# run_job NAME spkrec TOOL ARGUMENTS... is one job.
run_job() {
  note_command "${@:2}" || return 0
  run_jobs "$1" 1 "${@:2}"
}

# run_inline NAME spkrec TOOL ARGUMENTS... runs a light tool without the launcher, and shows what it says.
run_inline() {
  local name=$1 threads=$SPKREC_NJ ranges
  note_command "${@:2}" || return 0
  shift 2
  name_log "$name"
  find_work "$name" 1 "$log_stem.done" "$@"
  [ -n "$ranges" ] || return 0
  is_local || threads=$login_node_threads
  echo "# $(quoted spkrec "$@")" >"$log_stem.log"
  OMP_NUM_THREADS=$threads spkrec "--record=$log_stem.done" "$@" 2>&1 | tee -a "$log_stem.log" | indent >&2 || exit
}

indent() { while IFS= read -r line; do printf '  %s\n' "$line"; done; }

# A stage's commands are listed, so that a later run can tell whether the stage would now do the same.
# This fails in a dry run, where that is all that happens.
note_command() {
  [ -n "${SPKREC_STAGE:-}" ] && [ -z "${SPKREC_STEP:-}" ] || return 0
  local line settings="" word
  line=$(quoted "$@")
  for word in "$@"; do
    case $word in exp/plan/*.conf | exp/conf/*.conf) settings+=" $(<"$word")" ;; esac
  done
  printf '%s\n' "$line${settings:+ #${settings//$'\n'/ }}" >>"$SPKREC_LOGS/commands.new"
  [ "${SPKREC_DRY_RUN:-false}" = true ] || return 0
  printf '%s\n' "$line"
  return 1
}
