# shellcheck shell=bash
# The stage runner. A run.sh sources this, declares its options, calls start_recipe, lists its stages and
# calls finish_recipe, which runs them inside the work folder, with the options in their environment.
recipe=$(CDPATH="" cd "$(dirname "$0")" && pwd -P)
root=${recipe%/*/*}
. "$root/utils/options.sh"
. "$root/utils/work_folder.sh"
. "$root/utils/stages.sh"
. "$root/cmd.sh"

option corpus "" "the corpus's folder, which is only read"
option work "" "where data/ and exp/ go (default: the recipe's folder)"
option stage 0 "first stage to run, with the options of the work folder's last run"
option stop_stage 99 "last stage to run"
option dry_run false "print the stages' commands, and run nothing"
option nj "$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)" "jobs at a time"
option seed 0 "the same seed and settings give the same scores"
option cmd "$cmd" "the launcher, with its options"
option device cpu "cuda runs the UBM, statistics, i-vectors, PCA and networks on a GPU"
choices device cpu cuda

# The launcher's words, quoted, with files named from the caller's folder made absolute.
anchored_launcher() {
  local word words=()
  split_words "$cmd" >/dev/null || return
  while IFS= read -r word; do
    case $word in
    /*) ;;
    --*=[!/]*) [ ! -f "${word#*=}" ] || word=${word%%=*}=$PWD/${word#*=} ;;
    *) [ ! -f "$word" ] || word=$PWD/$word ;;
    esac
    words+=("$word")
  done < <(split_words "$cmd")
  quoted "${words[@]}"
}

# read_options "$@" reads the command line. With --stage, the options that the work folder's last run was
# given come first. `bases` has the folders in which the plan looks for the files that options name.
read_options() {
  local recorded=() word earlier_caller=$PWD
  export SPKREC_CALLER=$PWD
  bases=("--base=$PWD" "--base=$recipe")
  parse_options "$recipe" "$@"
  work=$(physical_path "${work:-$recipe}")
  [ "$stage" -gt 0 ] && [ "$(cat "$work/exp/log/recipe" 2>/dev/null)" = "$recipe" ] || return 0
  while IFS= read -r -d '' word; do
    case $word in
    --caller=*) earlier_caller=${word#*=} ;;
    *) recorded+=("$word") ;;
    esac
  done <"$work/exp/log/options"
  parse_options "$recipe" "${recorded[@]}"
  parse_options "$recipe" "$@" --work "$work"
  [[ $given_last = *" corpus "* ]] || SPKREC_CALLER=$earlier_caller
  bases+=("--base=$earlier_caller")
}

start_recipe() {
  local launcher
  read_options "$@"
  [ "$nj" -ge 1 ] || die "--nj is at least 1"
  [ -z "$corpus" ] || [ -d "$corpus" ] || [ "$stage" -gt 1 ] || die "--corpus $corpus: no such folder"
  [ -z "$corpus" ] || corpus=$(physical_path "$corpus")
  check_folders
  . "$root/path.sh"
  SPKREC_CMD=$(anchored_launcher 2>/dev/null) || die "--cmd has an unmatched quote"
  export SPKREC_CMD SPKREC_NJ=$nj SPKREC_DEVICE=$device
  [ "$dry_run" = false ] || return 0
  launcher=$(split_words "$SPKREC_CMD" | sed -n 1p)
  command -v "$launcher" >/dev/null || die "--cmd: the launcher '$launcher' is not on PATH"
  # On a cluster the GPUs are on other machines, and the first job that needs one does this check.
  case $device:$launcher in cuda:*run_local | cuda:*run.pl) spkrec check-device --device=cuda >/dev/null ;; esac
}

print_settings() {
  local name
  for name in "${option_names[@]}"; do
    case $name in stage | stop_stage | work | dry_run) ;; *) printf '%s=%s\n' "$name" "${!name}" ;; esac
  done
}

# exp/log/settings has every option, for the plan and the report; exp/log/options those that were given.
record_options() {
  local name value
  printf '%s\0' "--caller=$SPKREC_CALLER" >exp/log/options
  for name in "${option_names[@]}"; do
    case $name in stage | stop_stage | work | dry_run) continue ;; esac
    value=${!name}
    [ "$name" != cmd ] || value=$SPKREC_CMD
    [[ $given != *" $name "* ]] || printf '%s\0' "--$name=$value" >>exp/log/options
  done
  update_file exp/log/settings "$(print_settings)"
  printf '%s\n' "${stage_names[@]}" >exp/log/stages
  echo "$recipe" >exp/log/recipe
}

finish_recipe() {
  local last_stage=${stage_numbers[${#stage_numbers[@]} - 1]} is_rerun=false
  [ "$stage" -le "$last_stage" ] && [ "$stage" -le "$stop_stage" ] || die "no stage is between $stage and $stop_stage"
  if [ "$dry_run" = true ]; then
    echo "cd $(quoted "$work")"
    corpus=${corpus:-CORPUS}
    enter_stand_in
    record_options
    print_stages "$stage" "$stop_stage"
    return
  fi
  enter_work_folder
  [ ! -f exp/log/settings ] || is_rerun=true
  if $is_rerun && [ "$stage" -gt 1 ]; then check_skipped_stages; fi
  record_options
  run_stages
  if $is_rerun; then spkrec remove-outdated exp/log plan "${stage_names[@]}"; fi
  [ "$stop_stage" -ge "$last_stage" ] || return 0
  echo
  cat exp/results.txt
  echo "Report: $work/exp/report.html"
}
