# shellcheck shell=bash
# Every step sources this first, and then calls read_step_options.
. "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"
. "$SPKREC_ROOT/utils/config.sh"

step_usage() {
  opening_comment
  cat <<'TEXT'

Options come before the arguments:
  --nj N          jobs at a time (default: 1)
  --cmd LAUNCHER  what runs them (default: run_local)
  --config FILE   options for the tool, one per line; may repeat
  --num-threads N threads that train a network (default: 2)
  --device NAME   cpu or cuda, for the tools that take one
  --NAME VALUE    any other option of the tool
TEXT
}

add_configured() { configured+=("--${1//_/-}=$2"); }

# read_step_options COUNT "$@" wants COUNT arguments or more. It sets `arguments`, and `options` for the tool.
# A config's lines become options too, so that a log shows the whole command.
read_step_options() {
  local count=$1 name value configured=()
  shift
  note_command "steps/${0##*/}" "$@" || exit 0
  export SPKREC_STEP=$0
  arguments=() options=() num_threads=2
  while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) step_usage && exit ;;
    --*=*) name=${1%%=*} value=${1#*=} ;;
    --*)
      name=$1 value=true
      if [ $# -gt 1 ] && [[ $2 != --* ]]; then value=$2 && shift; fi
      ;;
    *) name="" value=$1 ;;
    esac
    shift
    case $name in
    '') arguments+=("$value") ;;
    --nj) SPKREC_NJ=$value ;;
    --cmd) SPKREC_CMD=$value ;;
    --num-threads) num_threads=$value ;;
    --device) export SPKREC_DEVICE=$value ;;
    --config) read_config "$value" add_configured ;;
    *) options+=("$name=$value") ;;
    esac
  done
  options=("${configured[@]}" "${options[@]}")
  [[ $SPKREC_NJ =~ ^[1-9][0-9]{0,5}$ ]] || die "--nj needs a number of jobs, not '$SPKREC_NJ'"
  [[ $num_threads =~ ^[1-9][0-9]{0,3}$ ]] || die "--num-threads needs a count, not '$num_threads'"
  if [ ${#arguments[@]} -lt "$count" ]; then
    step_usage >&2
    exit 2
  fi
}

# take_option NAME DEFAULT moves an option that is the step's own from `options` to `value`.
take_option() {
  local option others=()
  value=$2
  for option in "${options[@]}"; do
    case $option in "--$1="*) value=${option#*=} ;; *) others+=("$option") ;; esac
  done
  options=("${others[@]}")
}

# job_files PATTERN JOBS sets `files` to the pattern with each job's number in place of its last JOB.
job_files() {
  local job
  files=()
  for ((job = 1; job <= $2; job++)); do files+=("${1%JOB*}$job${1##*JOB}"); done
}

# map_table INPUT.scp OUTPUT.scp LINES_PER_JOB spkrec TOOL ARGUMENTS... runs a tool from one table to another.
map_table() {
  local input=$1 stem=${2%.scp} tool=$5 jobs gpus
  jobs=$(count_jobs "$input" "$3")
  shift 5
  if is_local && wants_gpu "$@"; then
    gpus=$(spkrec check-device --device=cuda | wc -l)
    jobs=$((jobs < gpus ? jobs : gpus))
  fi
  if [ "$jobs" -eq 1 ]; then
    run_job "$stem" spkrec "$tool" "$@" "scp:$input" "ark,scp:$stem.1.ark,$stem.scp"
  else
    run_jobs "$stem" "$jobs" spkrec "$tool" "--shard=JOB/$jobs" "$@" "scp:$input" "ark,scp:$stem.JOB.ark,$stem.JOB.scp"
    job_files "$stem.JOB.scp" "$jobs"
    run_inline "$stem.scp" spkrec join-tables "${files[@]}" "$stem.scp"
  fi
}

# map_audio DATA OUTPUT.scp spkrec TOOL ARGUMENTS... runs a tool from a data directory's audio to a table.
# It takes the options --max-lost and --skip-unreadable, and adds the rest of `options`.
map_audio() {
  local data=$1 stem=${2%.scp} tool=$4 audio=scp:$1/wav.scp jobs most_lost
  shift 4
  take_option skip-unreadable false
  [ "$value" = false ] || audio=scp,p:$data/wav.scp
  take_option max-lost 0.1
  most_lost=$value
  [ ! -f "$data/segments" ] || options+=("--segments=$data/segments")
  jobs=$(count_jobs "$data/wav.scp")
  run_jobs "$stem" "$jobs" spkrec "$tool" "--shard=JOB/$jobs" "${options[@]}" "$@" \
    "$audio" "ark,scp:$stem.JOB.ark,$stem.JOB.scp"
  job_files "$stem.JOB.scp" "$jobs"
  run_inline "$stem.scp" spkrec join-tables "--max-lost=$most_lost" "--lost=$(dirname "$stem")/lost" "${files[@]}" "$stem.scp"
}

# run_training NAME spkrec TOOL ARGUMENTS... trains a network. PyTorch's sums depend on the number of threads,
# so that is the step's option --num-threads, and never follows --nj.
run_training() {
  is_local || SPKREC_CMD+=" --num-threads $num_threads"
  SPKREC_NJ=$num_threads run_job "$@"
}

# run_em NAME spkrec TOOL ARGUMENTS... trains in one process here, or with the E-steps as cluster jobs.
run_em() {
  if is_local; then
    run_job "$@"
  else
    run_inline "$1" spkrec "$3" "--cmd=$SPKREC_CMD" "--nj=$SPKREC_NJ" "${@:4}"
  fi
}
