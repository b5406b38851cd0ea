#!/usr/bin/env bash
# The fusion and calibration, exp/scores.txt, and the trained system in exp/system.
. "$(dirname "$0")/../../local/custom_systems.sh"

if [ -z "$final" ]; then
  echo "  ${branches[0]} cannot make a trained system, so exp/scores.txt is not calibrated"
  [ ! -d exp/system ] || echo "  exp/system is from an earlier run"
  here exp/scores.txt concatenate "exp/${branches[0]}/scores.txt" exp/scores.txt
  exit
fi

folders=("${members[@]/#/exp/}")
# Back ends push their own training speakers apart, so trials among those make strangers look easier than they are.
if holds_calibration data/train_calibration_backend; then caution=0.4; else caution=0; fi
here exp/calibration.mdl train-calibration "--llr-offset=$caution" data/calibration/trials \
  "${folders[@]/%//calibration/scores.txt}" exp/calibration.mdl

pack_branch() {
  local exp=exp/${1%/*} kind settings=()
  kind=$(vectors_of "${1#*/}")
  case $kind in
  means) kind=ubm ;;
  xvectors) ;;
  *) settings=("--ubm=$exp/ubm.mdl" "$(frame_weight_of test)") ;;
  esac
  here "exp/$1/branch.mdl" pack-branch "--config=$exp/front_end.conf" ${settings[@]+"${settings[@]}"} \
    "$exp/$kind.mdl" "exp/$1"/{backend,branch}.mdl
}

finish() {
  local member tables=("${folders[@]/#/scp:}")
  case $1 in
  trials) launch exp/scores.txt 1 apply-calibration exp/calibration.mdl data/trials "${folders[@]/%//scores.txt}" exp/scores.txt ;;
  all)
    find_lost "${folders[@]/%//../test/feats.scp}"
    launch exp/speakers 1 calibrate-speakers "${lost[@]}" exp/calibration.mdl "${tables[@]/%//speakers.scp}" \
      ark,scp:exp/speakers.ark,exp/speakers.scp
    ;;
  system)
    [ -z "$embeddings" ] || return 0
    for member in "${members[@]}"; do pack_branch "$member"; done
    here exp/system pack-system exp/calibration.mdl "${folders[@]/%//branch.mdl}" exp/system
    ;;
  esac
}
read -ra parts <<<"system $protocols"
side_by_side finish "${parts[@]}"
