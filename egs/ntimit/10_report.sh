#!/usr/bin/env bash
# exp/results.tsv, exp/report.html, and the paper's claims in exp/paper/claims.tsv.
. "$(dirname "$0")/systems.sh"

systems=() lost=() lost_tests=()
for system in $(each gmm_ubm ivector_plda "${supervectors[@]}" && fusions && ablations); do
  systems+=("$system=scp:exp/$system/speakers.scp")
done
for feature in "${feature_list[@]}"; do
  lost+=("--lost=exp/$feature"/{train,test}/lost) lost_tests+=("--lost=exp/$feature/test/lost")
done

measure() {
  local out=exp/measured/$1.json tool=(measure-identification)
  [ "$1" = all ] || tool=(measure-draws "--draws=$draws" "--seed=$seed")
  launch "$out" 1 "${tool[@]}" "${lost_tests[@]}" data/{train,test}/utt2spk "$out" "${systems[@]}"
}
side_by_side measure 10way all
here exp/paper report-supervectors exp/measured/10way.json exp/paper

[ "$held_out" = false ] || note="The tests are held-out SX and SI sentences. $note"
make_report.sh "--title=Extended supervectors${corpus:+ on ${corpus##*/}}" ${note:+"--note=$note"} "${lost[@]}" \
  --section=exp/paper/{claims,representations,fusions,ablation}.json exp/measured/{10way,all}.json
