#!/usr/bin/env bash
# exp/results.tsv, exp/report.html, and the paper's claims in exp/paper/claims.tsv.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features) own_scores=$(<exp/conf/own_scores)

names=() lost=()
for feature in $features; do
  names+=("$feature"/{gmm_ubm,ivector_plda,supervector,supervector_standardised,extended})
  [ "$factor_analysis" = false ] || names+=("$feature/extended_factor_analysis")
  lost+=("--lost=exp/$feature"/{train,test}/lost)
done
[ -z "$network" ] || names+=(network/pretrained_plda) lost+=(--lost=exp/network/{train,test}/lost)
for name in $own_scores; do names+=("own/$name"); done
[ ! -f exp/fusions ] || while read -r name; do names+=("$name"); done <exp/fusions
sections=(--section=exp/paper/{claims,representations,fusions}.json)
if [ "$ablations" = true ]; then
  for feature in $features; do
    names+=("$feature"/extended_without_{means,weights,likelihoods,bhattacharyya,hellinger})
  done
  if grep -qx pitch exp/conf/features; then names+=(pitch/extended_small); fi
  sections+=(--section=exp/paper/ablation.json)
fi
systems=()
for name in "${names[@]}"; do systems+=("$name=scp:exp/$name/speakers.scp"); done

spawn run_job exp/measured/10way.json spkrec measure-draws "--draws=$draws" "--seed=$seed" \
  data/{train,test}/utt2spk exp/measured/10way.json "${systems[@]}"
spawn run_job exp/measured/all.json spkrec measure-identification \
  data/{train,test}/utt2spk exp/measured/all.json "${systems[@]}"
wait_all
run_inline exp/paper spkrec report-supervectors exp/measured/10way.json exp/paper

[ "$held_out" = false ] || note="The tests are held-out SX and SI sentences. $note"
steps/make_report.sh "--title=Extended supervectors${corpus:+ on ${corpus##*/}}" ${note:+"--note=$note"} "${lost[@]}" \
  "${sections[@]}" exp/measured/{10way,all}.json
