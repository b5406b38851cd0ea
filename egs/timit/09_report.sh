#!/usr/bin/env bash
# exp/results.tsv and exp/report.html, with the paper's figures beside ours.
. "$(dirname "$0")/../../utils/stage.sh"
feature=$(<exp/conf/features) own_scores=$(<exp/conf/own_scores)

systems=(gmm_ubm ivector_plda ivector_cosine ivector_cosine_plain elm ldl lrl ldrl ldrl_random_table)
[ "$anchors" = table ] || systems+=(ldrl_eq12)
[ "$xvectors" = false ] || systems+=(xvector_plda ldrl_xvector)
[ -z "$network" ] || systems+=(pretrained_plda ldrl_pretrained)

measured=() sections=()
for task in $tasks; do
  data=data/$task exp=exp/$task tables=()
  for system in "${systems[@]}"; do tables+=("$feature/$system=scp:$exp/$system/scores.scp"); done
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
  spawn run_job "$exp/measured.json" spkrec measure-identification "--protocol=$task" \
    "$data"/{train,test}/utt2spk "$exp/measured.json" "${tables[@]}"
  spawn run_job "$exp/ldrl.json" spkrec describe-ldrl "--name=$task" ${search:+"--search=$exp/search/search.txt"} \
    "$exp/ldrl/backend.mdl" "scp:$exp/train/ivectors.scp" "$data/train/utt2spk" \
    "scp:$exp/test/ivectors.scp" "$data/test/utt2spk" "$exp/ldrl.json"
  measured+=("$exp/measured.json")
  sections+=("--section=$exp/ldrl.json" "--lost=$exp"/{train,test}/lost)
done
wait_all

compared=("${measured[@]}")
[ "$grid" = false ] || compared+=(exp/grid/measured.json)
run_job exp/paper.json spkrec compare-with-ldrl-paper "${compared[@]}" exp/paper.json
steps/make_report.sh "--title=LDRL on ${corpus##*/}" ${note:+"--note=$note"} --section=exp/paper.json "${sections[@]}" \
  "${measured[@]}"
