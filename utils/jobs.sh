# shellcheck shell=bash
# How stages and steps run tools. Every run leaves a log and a record, and is skipped while its record stands.
# SPKREC_CMD is the launcher, SPKREC_NJ the number of jobs, SPKREC_LOGS the folder for logs and records, and
# SPKREC_DEVICE the device that steps give to the tools that take one.
set -euo pipefail
[ -n "${SPKREC_ROOT:-}" ] || . "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
. "$SPKREC_ROOT/utils/options.sh"
export SPKREC_CMD=${SPKREC_CMD:-run_local} SPKREC_NJ=${SPKREC_NJ:-1} SPKREC_LOGS=${SPKREC_LOGS:-exp/log}
export SPKREC_DEVICE=${SPKREC_DEVICE:-cpu} PATH=$SPKREC_ROOT/steps:$SPKREC_ROOT/local:$PATH
[ -d "$SPKREC_LOGS" ] || mkdir -p "$SPKREC_LOGS"

# needs COUNT "$@": a step with too few arguments shows the comment that opens it.
needs() {
  [ $# -le "$1" ] || [ "$2" = --help ] || return 0
  opening_comment >&2
  [ "${2:-}" = --help ] && exit
  exit 2
}

is_local() { case $SPKREC_CMD in *run_local*) ;; *) return 1 ;; esac }

wants_gpu() { [[ " $* " = *" --device"[=\ ]"cuda "* ]]; }

# Sets `log_stem` from a name, which is usually the path of the output.
name_log() {
  local name=${1#exp/}
  log_stem=$SPKREC_LOGS/${name//\//.}
}

# count_jobs FILE [LINES_PER_JOB] prints the number of jobs, clamped to the data.
count_jobs() {
  [ -f "$1" ] || die "$PWD/$1 is missing; run the earlier stages first"
  local most=$((($(wc -l <"$1") + ${2:-1} - 1) / ${2:-1}))
  echo $((most < 1 ? 1 : most < SPKREC_NJ ? most : SPKREC_NJ))
}

# find_lost TABLE... sets `lost` to a --lost option for the list beside each table.
find_lost() {
  local table list
  lost=()
  for table in "$@"; do
    list=$(dirname "$table")/lost
    [ -f "$list" ] || list=/dev/null
    lost+=("--lost=$list")
  done
}

# launch NAME JOBS TOOL ARGUMENTS... runs a tool through the launcher, with JOB from 1 to JOBS.
# On this machine, fewer jobs than SPKREC_NJ share the rest of the cores as threads.
launch() {
  local name=$1 jobs=$2 threads=1 launcher=() word job line reason=
  shift 2
  name_log "$name"
  while IFS= read -r word; do launcher+=("$word"); done < <(split_words "$SPKREC_CMD")
  if is_local; then
    threads=$((SPKREC_NJ > jobs ? SPKREC_NJ / jobs : 1))
    launcher+=(--num-threads "$threads")
  fi
  if wants_gpu "$@"; then launcher+=(--gpu 1); fi
  OMP_NUM_THREADS=$threads "${launcher[@]}" "JOB=1:$jobs" "$log_stem.JOB.log" spkrec "--record=$log_stem.JOB.done" "$@"
  for ((job = 1; job <= jobs; job++)); do
    echo "$log_stem.$job.done" >>"$SPKREC_LOGS/records"
    while IFS= read -r line; do
      case $line in
      "up to date") continue 2 ;;
      redoing,*) reason=${reason:-$line} && break ;;
      esac
    done <"$log_stem.$job.log"
    : >"$SPKREC_LOGS/worked"
  done
  [ -z "$reason" ] || echo "  $name: $reason"
}

# here NAME TOOL ARGUMENTS... runs a light tool without the launcher, and shows what it says.
here() {
  local name=$1 line
  shift
  name_log "$name"
  echo "# spkrec $*" >"$log_stem.log"
  OMP_NUM_THREADS=$SPKREC_NJ spkrec "--record=$log_stem.done" "$@" 2>&1 | while IFS= read -r line; do
    printf '%s\n' "$line" >>"$log_stem.log"
    case $line in
    "up to date") ;;
    redoing,*) echo "  $name: $line" ;;
    *) printf '  %s\n' "$line" >&2 ;;
    esac
  done
  echo "$log_stem.done" >>"$SPKREC_LOGS/records"
  grep -qx "up to date" "$log_stem.log" || : >"$SPKREC_LOGS/worked"
}

# gather OUTPUT JOBS PATTERN joins the jobs' text files.
gather() {
  local parts=() job
  for ((job = 1; job <= $2; job++)); do parts+=("${3%JOB*}$job${3##*JOB}"); done
  here "$1" concatenate "${parts[@]}" "$1"
}

# map_table INPUT.scp OUTPUT.scp LINES_PER_JOB TOOL ARGUMENTS... runs a tool from one table to another, as jobs.
map_table() {
  local input=$1 stem=${2%.scp} jobs
  jobs=$(count_jobs "$input" "$3")
  shift 3
  if is_local && wants_gpu "$@"; then jobs=1; fi # more would only queue for the one GPU
  if [ "$jobs" -eq 1 ]; then
    launch "$stem" 1 "$@" "scp:$input" "ark,scp:$stem.1.ark,$stem.scp"
  else
    launch "$stem" "$jobs" "$1" "--shard=JOB/$jobs" "${@:2}" "scp:$input" "ark,scp:$stem.JOB.ark,$stem.JOB.scp"
    gather "$stem.scp" "$jobs" "$stem.JOB.scp"
  fi
}

# train NAME TOOL ARGUMENTS... runs an EM tool: in one process here, or with its E-steps as cluster jobs.
train() {
  if is_local; then
    launch "$1" 1 "${@:2}"
  else
    here "$1" "$2" "--cmd=$SPKREC_CMD" "--nj=$SPKREC_NJ" "${@:3}"
  fi
}

# side_by_side COMMAND ITEM... runs `COMMAND ITEM` for each item at once. On this machine they share SPKREC_NJ.
side_by_side() {
  local command=$1 lanes=$(($# - 1)) share=$SPKREC_NJ claims lane item index pid pids=() status=0
  shift
  if is_local; then
    lanes=$((lanes < SPKREC_NJ ? lanes : SPKREC_NJ)) share=$((SPKREC_NJ / lanes))
  fi
  claims=$(mktemp -d "$SPKREC_LOGS/claims.XXXXXX")
  for ((lane = 0; lane < lanes; lane++)); do
    (
      trap - INT # bash would have background work ignore Ctrl-C
      export SPKREC_NJ=$share
      index=0
      for item in "$@"; do
        index=$((index + 1))
        if mkdir "$claims/$index" 2>/dev/null; then "$command" "$item"; fi
      done
    ) &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid" || status=$?; done
  rm -r "$claims"
  return "$status"
}
