# shellcheck shell=bash
# The options of every recipe that runs the stages of egs/custom. pylib/spkrec/pipeline/options.py defines them.
. "$root/path.sh"
option preset ivector "what defines the system: best, ivector, pretrained, or a .toml file of your own"
system_options=$(spkrec describe-preset)
while IFS='|' read -r name default help; do option "$name" "$default" "$help"; done <<<"$system_options"

# apply_preset "$@" gives the options the preset's defaults. Call it last before start_recipe.
apply_preset() {
  local word words=() defaults
  for word in "$@"; do case $word in -h | --help) ;; *) words+=("$word") ;; esac done
  defaults=$(
    read_options "${words[@]}"
    spkrec describe-preset "${bases[@]}" "--preset=$preset" "--embeddings=${embeddings:-}"
  ) || exit
  while IFS='|' read -r name default; do [ -z "$name" ] || option "$name" "$default"; done <<<"$defaults"
}
