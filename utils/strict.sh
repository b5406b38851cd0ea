# shellcheck shell=bash
# What every script starts with: stopping at the first failure, and words that stay text.
set -eo pipefail
# Before 4.4, bash takes an empty array for an unset variable.
if [ "${BASH_VERSINFO[0]}${BASH_VERSINFO[1]}" -ge 44 ]; then set -u; fi
unset CDPATH

die() {
  printf '%s: error: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# The words of a quoted line, one per line. Unlike eval, this runs nothing.
split_words() { printf %s "$1" | xargs printf '%s\n'; }

# Words as one line that bash reads back as those words.
quoted() {
  local word line="" quote="'\\''"
  for word in "$@"; do
    case $word in
    '' | *[!A-Za-z0-9_,.:=/@%+-]*) line+=" '${word//\'/$quote}'" ;;
    *) line+=" $word" ;;
    esac
  done
  printf '%s\n' "${line# }"
}

opening_comment() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }
