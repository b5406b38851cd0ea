# shellcheck shell=bash
# What the last stages of egs/timit and egs/apollo share: measure each task, and then report on them all.
. "$SPKREC_ROOT/local/ldrl_tasks.sh"
measured=() compared=() extras=()

# measure_task [FEATURE/SYSTEM=SCORES...] measures these and `systems`, and makes the task's section on LDRL.
measure_task() {
  local out=exp/$task system named=()
  for system in "${systems[@]}"; do named+=("mfcc/$system=scp:$out/$system/scores.scp"); done
  launch "$out/measured.json" 1 measure-identification "--protocol=$task" "--lost=$out/test/lost" \
    "data/$task"/{train,test}/utt2spk "$out/measured.json" "${named[@]}" "$@"
  launch "$out/ldrl.json" 1 describe-ldrl "--name=$task" ${search:+"--search=$out/search/search.txt"} \
    "--lost=$out"/{train,test}/lost "$out/ldrl/backend.mdl" \
    "scp:$out/train/ivectors.scp" "data/$task/train/utt2spk" "scp:$out/test/ivectors.scp" "data/$task/test/utt2spk" \
    "$out/ldrl.json"
  measured+=("$out/measured.json") compared+=("$out/measured.json")
  extras+=("--section=$out/ldrl.json" "--lost=$out"/{train,test}/lost)
}

# What is `measured` goes in the results, and what is `compared` beside the paper's figures.
report_tasks() {
  launch exp/paper.json 1 compare-with-ldrl-paper "${compared[@]}" exp/paper.json
  make_report.sh "--title=LDRL on ${corpus##*/}" ${note:+"--note=$note"} --section=exp/paper.json "${extras[@]}" \
    "${measured[@]}"
}
