# shellcheck shell=bash
# Options of a script: `--foo-bar value` or `--foo-bar=value` sets and exports foo_bar. Nothing is evaluated,
# but a leading ~/ is the home folder.

. "$(dirname "${BASH_SOURCE[0]}")/strict.sh"
. "$(dirname "${BASH_SOURCE[0]}")/config.sh"

option_names=() option_defaults=() option_helps=()
# The names that any reading of options has set, and those that the last one has, each between spaces.
given=" " given_last=" "

# Write a file only if that changes it, so that what depends on it is not redone.
update_file() { [ -f "$1" ] && [ "$(cat "$1")" = "$2" ] || printf '%s\n' "$2" >"$1"; }

# option NAME DEFAULT HELP. A default of true, false or a whole number fixes the kind of value.
# Declaring an option again, without HELP, changes its default.
option() {
  local index=0
  while [ "${option_names[index]:-$1}" != "$1" ]; do index=$((index + 1)); done
  option_names[index]=$1 option_defaults[index]=$2 option_helps[index]=${3:-${option_helps[index]}}
  export "$1=$2"
}

# imply NAME VALUE records a setting that follows from the options, and that no user gives.
imply() { option "$1" "$2" implied; }

# choices NAME WORD... limits an option's values. One whose default has a comma takes several of them.
choices() {
  local name=$1
  shift
  case ${!name} in *,*) set -- "$@" , ;; esac
  printf -v "choices_of_$name" %s "$*"
}

# check_choices VALUE ALLOWED OPTION
check_choices() {
  local rest=$1, allowed=${2% ,} seen=" " word
  while [ -n "$rest" ]; do
    word=${rest%%,*} rest=${rest#*,}
    if [[ " $allowed " != *" $word "* || $word = *" "* || $seen = *" $word "* ]] || [[ $rest && $2 != *, ]]; then
      die "$3 is one of ${allowed// /, }, and not '$1'"
    fi
    seen+="$word "
  done
}

# set_option NAME VALUE PLACE
set_option() {
  local name=${1//-/_} value=$2 index allowed
  for index in "${!option_names[@]}"; do
    [ "${option_names[index]}" = "$name" ] || continue
    allowed=choices_of_$name
    if [ -n "${!allowed:-}" ]; then
      value=$(lower_case "$value")
      check_choices "$value" "${!allowed}" "$3--$1"
    fi
    case ${option_defaults[index]} in
    true | false)
      value=$(lower_case "$value")
      [ "$value" = true ] || [ "$value" = false ] || die "$3--$1 is true or false, not '$2'"
      ;;
    '' | *[!0-9]*) case $value in \~/*) value=$HOME${value#\~} ;; esac ;;
    *)
      case $value in '' | *[!0-9]* | ???????????*) die "$3--$1 needs a whole number, not '$value'" ;; esac
      value=$((10#$value))
      ;;
    esac
    export "$name=$value"
    given+="$name " given_last+="$name "
    return
  done
  die "$3there is no option --$1; --help lists them"
}

show_help() {
  local index default
  opening_comment
  printf '\nOptions:\n  --%-22s %s\n' config "a file of name=value lines; the command line wins"
  for index in "${!option_names[@]}"; do
    default=${option_defaults[index]}
    printf '  --%-22s %s\n' "${option_names[index]//_/-}" "${option_helps[index]}${default:+ (default: $default)}"
  done
}

# parse_options CONFIG_FOLDER ARGUMENTS... A config that is not where it is named is looked for under the folder.
parse_options() {
  local folder=$1 names=() values=() name value index
  shift
  given_last=" "
  while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) show_help && exit ;;
    --*=*) name=${1%%=*} value=${1#*=} ;;
    --*)
      if [ "$1" = --dry-run ] && [[ ${2:-} != true && ${2:-} != false ]]; then set -- "$1" true "${@:2}"; fi
      [ $# -gt 1 ] || die "$1 needs a value"
      name=$1 value=$2
      shift
      ;;
    *) die "unexpected argument '$1'; --help lists the options" ;;
    esac
    shift
    if [ "$name" != --config ]; then
      names+=("${name#--}") values+=("$value")
    elif [ ! -e "$value" ] && [ -f "$folder/$value" ]; then
      read_config "$folder/$value" set_option
    else
      read_config "$value" set_option
    fi
  done
  for ((index = 0; index < ${#names[@]}; index++)); do set_option "${names[index]}" "${values[index]}" ""; done
}
