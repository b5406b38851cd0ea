#!/usr/bin/env bash
# exp/results.tsv and exp/report.html, with the paper's figures beside ours.
. "$(dirname "$0")/../../utils/stage.sh"
feature=$(<exp/conf/features) own_scores=$(<exp/conf/own_scores)

systems=(gmm_ubm ivector_plda ivector_cosine ivector_cosine_plain elm ldl lrl ldrl ldrl_random_table)
[ "$anchors" = table ] || systems+=(ldrl_eq12)
[ "$xvectors" = false ] || systems+=(xvector_plda ldrl_xvector)
on_any_vectors=(elm ldl lrl ldrl ldrl_random_table)
[ "$tuned" = false ] || systems+=(ldrl_tuned) on_any_vectors+=(ldrl_tuned)
[ "$extended" = false ] || systems+=(extended extended_cosine "${on_any_vectors[@]/%/_extended}")
[ -z "$network" ] || systems+=(pretrained_plda pretrained_cosine "${on_any_vectors[@]/%/_pretrained}")
for system in ${baselines:-}; do
  systems+=("$system")
  [ "$system" != elm_fusion ] || systems+=(elm_fusion_mean elm_fusion_max)
done

measured=() sections=()
for protocol in $protocol_names; do
  data=data/$protocol exp=exp/$protocol named=$protocol$variation tables=() own_folds=()
  for fold in $fold_tasks; do [ "${fold%/*}" != "$protocol" ] || own_folds+=("$fold"); done
  for system in "${systems[@]}"; do
    # The folds enrol the same speakers and test different sentences, so their scores join into one table.
    parts=()
    for fold in "${own_folds[@]}"; do parts+=("exp/$fold/$system/scores.scp"); done
    [ -z "$fold_tasks" ] || run_inline "$exp/$system" spkrec join-tables "${parts[@]}" "$exp/$system/scores.scp"
    tables+=("$feature/$system=scp:$exp/$system/scores.scp")
  done
  for name in $own_scores; do
    run_job "$exp/own/$name" spkrec import-speaker-scores --config "exp/conf/own/$name.conf" \
      "$data"/{train,test}/utt2spk "ark:$exp/own/$name.ark"
    tables+=("own/$name=ark:$exp/own/$name.ark")
  done
  # Where speakers are unequal, always naming the commonest is a baseline too.
  if [ "${commonest:-false}" = true ]; then
    run_inline "$exp/commonest.ark" spkrec score-commonest "$data"/{train,test}/utt2spk "ark:$exp/commonest.ark"
    tables+=("none/commonest=ark:$exp/commonest.ark")
  fi
  spawn run_job "$exp/measured.json" spkrec measure-identification "--protocol=$named" \
    "$data"/{train,test}/utt2spk "$exp/measured.json" "${tables[@]}"
  shown=${own_folds[0]:-$protocol}
  spawn run_job "$exp/ldrl.json" spkrec describe-ldrl "--name=$named${fold_tasks:+, fold 1}" \
    ${search:+"--search=exp/$shown/search/search.txt"} "exp/$shown/ldrl/backend.mdl" \
    "scp:exp/$shown/train/ivectors.scp" "data/$shown/train/utt2spk" \
    "scp:exp/$shown/test/ivectors.scp" "data/$shown/test/utt2spk" "$exp/ldrl.json"

  sets=("--regions=$data/spk2region" "data/$shown"/{train,test})
  if [ "$protocol" = apollo ]; then
    sets=(data/labelled "$data"/{train,test})
    [ ! -s data/unlabelled/wav.scp ] || sets+=(data/unlabelled)
  fi
  spawn run_job "$exp/corpus.json" spkrec describe-corpus "--protocol=$named${fold_tasks:+, fold 1}" "${sets[@]}" "$exp/corpus.json"
  measured+=("$exp/measured.json")
  sections+=("--section=$exp"/{corpus,ldrl}.json "--lost=$exp"/{train,test}/lost)
  [ -z "$network" ] || sections+=("--lost=$exp"/network/{train,test}/lost)
done
wait_all

compared=("${measured[@]}")
[ "$grid" = false ] || compared+=(exp/grid/measured.json)
run_job exp/paper.json spkrec compare-with-ldrl-paper "${compared[@]}" exp/paper.json
steps/make_report.sh "--title=LDRL on ${corpus##*/}" ${note:+"--note=$note"} --section=exp/paper.json "${sections[@]}" \
  "${measured[@]}"
