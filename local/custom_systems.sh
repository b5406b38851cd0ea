# shellcheck shell=bash
# What egs/custom's stages share: where things go, and which vectors the chosen systems need.
. "$(dirname "$0")/../../utils/stage.sh"

export exp=exp/$feature
read -ra system_list <<<"${systems//,/ }"

# The table of vectors that a system scores; nothing for gmm_ubm.
vectors_of() {
  case $1 in
  gmm_ubm) ;;
  extended | supervector*) echo "$1" ;;
  *) echo ivectors ;;
  esac
}

vector_kinds() {
  local system
  for system in "${system_list[@]}"; do vectors_of "$system"; done | sort -u
}

# for_each_set COMMAND runs `COMMAND SET` for train, and then for the smaller sets side by side.
for_each_set() {
  "$1" train
  if [ "$enroll_set" = train ]; then "$1" test; else side_by_side "$1" enroll test; fi
}

subsample_of() { if [ "$1" = train ]; then echo "$train_subsample"; else echo 1; fi; }
