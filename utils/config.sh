# shellcheck shell=bash
# Config files of recipes and steps. Nothing in them is evaluated.

# read_config FILE COMMAND runs `COMMAND NAME VALUE PLACE` for each line of `name=value` or `--name value`.
# A value may be quoted, # starts a comment, and a bare `--name` means true.
read_config() {
  # In a UTF-8 locale, `read` takes the newline after a Latin-1 letter for part of that letter.
  local LC_ALL=C text line number=0 space='[[:space:]]' name value
  local blank="^$space*(#.*)?\$" flag="^$space*--([A-Za-z][A-Za-z0-9_-]*)($space+#.*|$space*)\$"
  local setting="^$space*(--)?([A-Za-z][A-Za-z0-9_-]*)($space*=$space*|$space+)(.*)\$"
  local quoted="^(\"([^\"]*)\"|'([^']*)')$space*(#.*)?\$"
  [ -f "$1" ] || die "$1: no such config file"
  # This `read` succeeds only if it meets a NUL byte, which UTF-16 is full of.
  if IFS= read -r -d '' text <"$1"; then die "$1: not UTF-8 text; save it as UTF-8"; fi
  text=${text//$'\r\n'/$'\n'}
  while IFS= read -r line; do
    number=$((number + 1)) line=${line#$'\xef\xbb\xbf'}
    [[ $line =~ $blank ]] && continue
    if [[ $line =~ $flag ]]; then line=--${BASH_REMATCH[1]}=true; fi
    [[ $line =~ $setting ]] || die "$1:$number: expected name=value, but found '$line'"
    name=${BASH_REMATCH[2]} value=${BASH_REMATCH[4]}
    [[ $name != *[A-Z]* ]] || name=$(lower_case "$name")
    if [[ $value =~ $quoted ]]; then
      value=${BASH_REMATCH[2]}${BASH_REMATCH[3]}
    else
      value=${value##\#*} value=${value%%[[:space:]]#*} value=${value%%#[[:space:]]*}
      value=${value%"${value##*[![:space:]]}"}
    fi
    "$2" "$name" "$value" "$1:$number: "
  done <<<"${text//$'\r'/$'\n'}"
}

lower_case() { printf %s "$1" | LC_ALL=C tr '[:upper:]' '[:lower:]'; }
