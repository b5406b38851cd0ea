# shellcheck shell=bash
# Options of a script: `--foo-bar value` or `--foo-bar=value` sets and exports foo_bar. Nothing is evaluated,
# but a leading ~/ is the home folder.

option_names=() option_defaults=() option_helps=()

die() {
  printf '%s: error: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Write a file only if that changes it, so that what depends on it is not redone.
update_file() { [ -f "$1" ] && [ "$(cat "$1")" = "$2" ] || printf '%s\n' "$2" >"$1"; }

lower_case() { printf %s "$1" | LC_ALL=C tr '[:upper:]' '[:lower:]'; }

# The words of a quoted line, one per line. Unlike eval, this runs nothing.
split_words() { printf %s "$1" | xargs printf '%s\n'; }

opening_comment() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

# option NAME DEFAULT HELP. A default of true, false or a whole number fixes the kind of value.
# Declaring an option again, without HELP, changes its default.
option() {
  local index=0
  while [ "${option_names[index]:-$1}" != "$1" ]; do index=$((index + 1)); done
  option_names[index]=$1 option_defaults[index]=$2 option_helps[index]=${3:-${option_helps[index]}}
  export "$1=$2"
}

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
    return
  done
  die "$3there is no option --$1; --help lists them"
}

# Lines of `name=value` or `--name value`, with optional quotes and # comments.
read_config() {
  # In a UTF-8 locale, `read` takes the newline after a Latin-1 letter for part of that letter.
  local LC_ALL=C line number=0 space='[[:space:]]'
  local blank="^$space*(#.*)?\$" setting="^$space*(--)?([A-Za-z][A-Za-z0-9_-]*)($space*=$space*|$space+)(.*)\$"
  local quoted="^(\"([^\"]*)\"|'([^']*)')$space*(#.*)?\$" name value
  [ -f "$1" ] || die "$1: no such config file"
  [ "$(LC_ALL=C tr -cd '\000' <"$1" | wc -c)" -eq 0 ] || die "$1: not UTF-8 text; save it as UTF-8"
  while IFS= read -r line || [ -n "$line" ]; do
    number=$((number + 1)) line=${line#$'\xef\xbb\xbf'}
    [[ $line =~ $blank ]] && continue
    [[ $line =~ $setting ]] || die "$1:$number: expected name=value, but found '$line'"
    name=$(lower_case "${BASH_REMATCH[2]}") value=${BASH_REMATCH[4]}
    if [[ $value =~ $quoted ]]; then
      value=${BASH_REMATCH[2]}${BASH_REMATCH[3]}
    else
      value=${value##\#*} value=${value%%[[:space:]]#*} value=${value%%#[[:space:]]*}
      value=${value%"${value##*[![:space:]]}"}
    fi
    set_option "$name" "$value" "$1:$number: "
  done < <(sed $'s/\r$//' "$1" | tr '\r' '\n')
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
  while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) show_help && exit ;;
    --*=*) name=${1%%=*} value=${1#*=} ;;
    --*)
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
      read_config "$folder/$value"
    else
      read_config "$value"
    fi
  done
  for ((index = 0; index < ${#names[@]}; index++)); do set_option "${names[index]}" "${values[index]}" ""; done
}
