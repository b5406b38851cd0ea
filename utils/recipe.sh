# shellcheck shell=bash
# The stage runner. A run.sh sources this, declares its options, calls start_recipe, lists its stages and
# calls finish_recipe. Stages run inside the work folder, with the options in their environment.
set -euo pipefail
unset CDPATH
recipe=$(cd "$(dirname "$0")" && pwd -P)
root=${recipe%/*/*}
. "$root/utils/options.sh"
. "$root/cmd.sh"

option corpus "" "the corpus's folder, which is only read"
option work "" "where data/ and exp/ go (default: the recipe's folder)"
option stage 0 "first stage to run; finished work is skipped without this"
option stop_stage 99 "last stage to run"
option nj "$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)" "jobs at a time"
option seed 0 "the same seed and settings give the same scores"
option cmd "$cmd" "the launcher, with its options"
option device cpu "cuda runs the UBM, statistics, i-vectors, PCA and x-vectors on a GPU"
choices device cpu cuda

# An absolute path with no links in it, whether or not it exists yet.
physical_path() {
  if [ -d "$1" ]; then
    (cd "$1" && pwd -P)
  else
    case ${1##*/} in
    ..) dirname "$(physical_path "$(dirname -- "$1")")" ;;
    *) printf '%s/%s\n' "$(physical_path "$(dirname -- "$1")")" "$(basename -- "$1")" ;;
    esac
  fi
}

is_inside() { case $1/ in "${2%/}"/*) ;; *) return 1 ;; esac }

check_folders() {
  local name
  for name in data exp; do
    if [ -n "$corpus" ] && { is_inside "$work/$name" "$corpus" || is_inside "$corpus" "$work/$name"; }; then
      die "the corpus is never written to, but it overlaps $work/$name; choose another --work"
    fi
    if [ ! -e "$work/.spkrec-work" ] && [ -n "$(ls -A "$work/$name" 2>/dev/null)" ]; then
      die "$work/$name holds files that no recipe wrote; choose another --work"
    fi
  done
}

# The launcher's words, quoted, with files named from the caller's folder made absolute.
anchored_launcher() {
  local word quote="'\\''"
  split_words "$cmd" | while IFS= read -r word; do
    case $word in
    /*) ;;
    --*=[!/]*) [ ! -f "${word#*=}" ] || word=${word%%=*}=$PWD/${word#*=} ;;
    *) [ ! -f "$word" ] || word=$PWD/$word ;;
    esac
    printf "'%s' " "${word//\'/$quote}"
  done
}

start_recipe() {
  local name settings=
  parse_options "$recipe" "$@"
  [ "$nj" -ge 1 ] || die "--nj is at least 1"
  [ -z "$corpus" ] || [ -d "$corpus" ] || die "--corpus $corpus: no such folder"
  [ -z "$corpus" ] || corpus=$(physical_path "$corpus")
  work=$(physical_path "${work:-$recipe}")
  check_folders
  . "$root/path.sh"
  SPKREC_CMD=$(anchored_launcher) || die "--cmd has an unmatched quote"
  export SPKREC_CMD SPKREC_NJ=$nj SPKREC_DEVICE=$device SPKREC_CALLER=$PWD
  name=$(split_words "$SPKREC_CMD" | sed -n 1p)
  command -v "$name" >/dev/null || die "--cmd: the launcher '$name' is not on PATH"
  # On a cluster the GPUs are on other machines, and the first job that needs one does this check.
  case $device:$name in cuda:*run_local | cuda:*run.pl) spkrec check-device --device=cuda ;; esac
  mkdir -p "$work" || die "--work $work: cannot be made"
  cd "$work"
  exec 9>>.spkrec-work
  spkrec lock-work --clean=data --clean=exp
  mkdir -p exp/log
  # Kaldi's cluster launchers source this before each job.
  [ -e path.sh ] || echo "export OMP_NUM_THREADS=1 PYTHONUTF8=1" >path.sh
  for name in "${option_names[@]}"; do
    case $name in stage | stop_stage | work) ;; *) settings+="$name=${!name}"$'\n' ;; esac
  done
  update_file exp/log/settings "${settings%$'\n'}"
  # A stage is skipped outright only if all of this is as it was, and no earlier stage has run since.
  # Otherwise each of its jobs decides for itself.
  recipe_state="$settings$SPKREC_CALLER $(cat "$recipe"/*.sh "$root"/{steps,local,utils}/*.sh | cksum)"
  recipe_times=
}

run_stage() {
  local TIMEFORMAT=%2R
  rm -f "$SPKREC_LOGS"/{state,records,worked}
  : >"$SPKREC_LOGS/records"
  echo "$(date) $$" >"$SPKREC_LOGS/started"
  { time "$recipe/$1" 2>&3; } 3>&2 2>"$SPKREC_LOGS/time" || exit
  [ ! -e "$SPKREC_LOGS/worked" ] || mv "$SPKREC_LOGS/time" "$SPKREC_LOGS/seconds"
  printf '%s\n' "$recipe_state" >"$SPKREC_LOGS/state"
}

# stage NN_NAME.sh TITLE
stage() {
  local number=$((10#${1%%_*})) name=${1%.sh}
  export SPKREC_LOGS=exp/log/$name
  last_stage=$number
  if [ "$number" -ge "$stage" ] && [ "$number" -le "$stop_stage" ]; then
    mkdir -p "$SPKREC_LOGS"
    update_file "$SPKREC_LOGS/earlier_times" "${recipe_times%$'\n'}"
    if [ "$(cat "$SPKREC_LOGS/state" 2>/dev/null)" = "$recipe_state" ] && spkrec check-stage "$SPKREC_LOGS/records"; then
      echo "Stage $number: $2: up to date"
    else
      echo "Stage $number: $2"
      run_stage "$1"
    fi
  fi
  [ ! -f "$SPKREC_LOGS/started" ] || recipe_state+=$'\n'$(<"$SPKREC_LOGS/started")
  [ ! -f "$SPKREC_LOGS/seconds" ] || recipe_times+="$name $(cat "$SPKREC_LOGS/seconds")"$'\n'
}

finish_recipe() {
  [ "$stage" -le "$last_stage" ] && [ "$stage" -le "$stop_stage" ] || die "no stage is between $stage and $stop_stage"
  [ "$stop_stage" -ge "$last_stage" ] || return 0
  echo
  cat exp/results.txt
  echo "Report: $work/exp/report.html"
}
