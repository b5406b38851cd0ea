# shellcheck shell=bash
# Running, skipping and printing a recipe's stages.
stage_scripts=() stage_titles=() stage_names=() stage_numbers=()
plan_command=()

# stage ./NN_NAME.sh TITLE adds a stage. The script may be another recipe's, as in ../custom/NN_NAME.sh.
stage() {
  local name=${1##*/}
  stage_scripts+=("$recipe/$1") stage_titles+=("$2") stage_names+=("${name%.sh}")
  stage_numbers+=($((10#${name%%_*})))
}

# plan_with spkrec TOOL ARGUMENTS... names the tool that turns the options into the stages' config files.
# It runs once the data is prepared, whichever stage comes next.
plan_with() { plan_command=("$@"); }

make_plan() {
  [ ${#plan_command[@]} -gt 0 ] || return 0
  if [ "${SPKREC_DRY_RUN:-false}" = true ]; then
    "${plan_command[@]}" "${bases[@]}" --dry-run
    printf '\n# The config files that the stages name\n%s\n' "$(quoted "${plan_command[@]}" "${bases[@]}")"
  else
    mkdir -p exp/log/plan
    : >exp/log/plan/records
    # shellcheck disable=SC2016 # the inner shell expands it
    SPKREC_LOGS=exp/log/plan SPKREC_STAGE=plan SPKREC_STEP=plan interruptible \
      bash -c '. "$SPKREC_ROOT/utils/jobs.sh" && run_inline plan "$@"' "$0" "${plan_command[@]}" "${bases[@]}"
  fi
  plan_command=()
}

descendants() {
  ps -A -o pid= -o ppid= | awk -v root="$1" '
    { parent[$1] = $2 }
    END { for (pid in parent) for (above = pid; above in parent && above > 1; above = parent[above]) if (above == root) print pid }'
}

# Bash would hold a signal back until a command in the foreground had ended.
interruptible() {
  local pid
  "$@" &
  pid=$!
  # shellcheck disable=SC2064 # the pid is meant to be filled in now
  trap "kill \$(descendants $pid) 2>/dev/null || true; wait; trap - INT TERM HUP; exit 130" INT TERM HUP
  wait "$pid" || exit
  trap - INT TERM HUP
}

enter_stage() {
  export SPKREC_STAGE=${stage_names[$1]} SPKREC_LOGS=exp/log/${stage_names[$1]}
  mkdir -p "$SPKREC_LOGS"
  : >"$SPKREC_LOGS/commands.new"
}

is_between() { [ "${stage_numbers[$1]}" -ge "$2" ] && [ "${stage_numbers[$1]}" -le "$3" ]; }

# print_stages FIRST LAST, in the stand-in for the work folder.
print_stages() {
  local index
  for index in "${!stage_names[@]}"; do
    is_between "$index" "$1" "$2" || continue
    [ "${stage_numbers[index]}" -lt 2 ] || make_plan
    printf '\n# Stage %s: %s\n' "${stage_numbers[index]}" "${stage_titles[index]}"
    enter_stage "$index"
    "${stage_scripts[index]}"
  done
}

# The results of stages that are skipped must be those that today's options would give.
check_skipped_stages() (
  local index ran changed
  enter_stand_in
  record_options
  if ! cmp -s exp/log/settings "$work/exp/log/settings"; then print_stages 0 $((stage - 1)) >/dev/null; fi
  for index in "${!stage_names[@]}"; do
    ran=$work/exp/log/${stage_names[index]}
    is_between "$index" 0 $((stage - 1)) && [ -f "$ran/commands" ] || continue
    if [ ! -f "$ran/outdated" ] && ! grep -qsvxFf "$ran/commands" "exp/log/${stage_names[index]}/commands.new"; then continue; fi
    changed=$(grep -vxFf "$work/exp/log/settings" exp/log/settings | tr '\n' ' ') || true
    die "stage ${stage_numbers[index]} last ran with other options${changed:+ than ${changed% }}; run from --stage ${stage_numbers[index]}"
  done
)

# If this stage's commands have changed, what later stages made from its results is out of date.
keep_commands() {
  local name
  if [ -f "$SPKREC_LOGS/commands" ] && grep -qvxFf "$SPKREC_LOGS/commands" "$SPKREC_LOGS/commands.new"; then
    for name in "${stage_names[@]:$1+1}"; do [ ! -d "exp/log/$name" ] || : >"exp/log/$name/outdated"; done
  fi
  mv "$SPKREC_LOGS/commands.new" "$SPKREC_LOGS/commands"
}

run_stage() {
  local TIMEFORMAT=%2R
  rm -f "$SPKREC_LOGS"/{state,worked}
  : >"$SPKREC_LOGS/records"
  : >"$SPKREC_LOGS/outdated"
  echo "$(date) $$" >"$SPKREC_LOGS/started"
  { time interruptible "${stage_scripts[$1]}" 2>&3; } 3>&2 2>"$SPKREC_LOGS/time"
  keep_commands "$1"
  [ ! -e "$SPKREC_LOGS/worked" ] || mv "$SPKREC_LOGS/time" "$SPKREC_LOGS/seconds"
  printf '%s\n' "$2" >"$SPKREC_LOGS/state"
}

# A stage is skipped outright only if the options and scripts are as they were, and no earlier stage has run
# since. Otherwise each of its jobs decides for itself.
run_stages() {
  local index logs title state times=""
  state="$(<exp/log/settings) $SPKREC_CALLER $(cat "${stage_scripts[@]}" "$root"/{steps,local,utils}/*.sh | cksum)"
  for index in "${!stage_names[@]}"; do
    logs=exp/log/${stage_names[index]} title="Stage ${stage_numbers[index]}: ${stage_titles[index]}"
    if is_between "$index" "$stage" "$stop_stage"; then
      if [ "${stage_numbers[index]}" -ge 2 ]; then make_plan; fi
      enter_stage "$index"
      update_file "$logs/earlier_times" "${times%$'\n'}"
      if [ "$(cat "$logs/state" 2>/dev/null)" = "$state" ] && spkrec check-stage "$logs/records" exp/log/plan/records; then
        echo "$title: up to date"
      else
        echo "$title"
        run_stage "$index" "$state"
      fi
      rm -f "$logs"/{outdated,commands.new}
    fi
    [ ! -f "$logs/started" ] || state+=$'\n'$(<"$logs/started")
    [ ! -f "$logs/seconds" ] || times+="${stage_names[index]} $(<"$logs/seconds")"$'\n'
  done
}
