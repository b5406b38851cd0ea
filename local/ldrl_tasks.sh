# shellcheck shell=bash
# What the stages of egs/timit and egs/apollo share. `tasks` holds words like timit120:256:100: a folder under
# data/ and exp/, the UBM's components and the i-vectors' rank. `top` is the rank that counts as found.
systems=(gmm_ubm ivector_plda ivector_cosine ivector_cosine_plain elm ldl lrl ldrl ldrl_random_table)
[ "$anchors" = table ] || systems+=(ldrl_eq12)
read -ra ldrl_settings <<<"--seed=$seed --anchors=$anchors $ldrl_options"

# for_each_task COMMAND runs it with `task`, `components` and `rank` set.
for_each_task() {
  local word
  for word in $tasks; do
    # shellcheck disable=SC2034 # COMMAND reads them
    IFS=: read -r task components rank <<<"$word"
    "$1"
  done
}

# make_mfcc DATA OUT [compute-features options]
make_mfcc() {
  local more
  read -ra more <<<"--cmn=$cmn $feature_options"
  make_features.sh "$1" "$2" --style=htk "--sample-frequency=$sample_rate" "--num-ceps=$num_ceps" \
    "--num-mel-bins=$num_mel_bins" "--delta-order=$delta_order" "--vad=$vad" "${more[@]}" "${@:3}"
}

# make_lookup DATA RAW LOOKUP.ark averages the cepstra before mean normalisation, which it writes in RAW.
make_lookup() {
  make_mfcc "$1" "$2" --cmn=none --delta-order=0
  make_lookup_table.sh "$1" "$2/feats.scp" "$3" "--exemplars=$exemplars" "--seed=$seed"
}

# make_stats OUT COMPONENTS trains OUT/ubm.mdl on the task's features, and writes OUT/{train,test}/stats.scp.
make_stats() {
  local set
  train_ubm.sh "exp/$task/train/feats.scp" "$1/ubm.mdl" "--num-components=$2" "--iterations=$ubm_iterations" \
    "--seed=$seed"
  for set in train test; do compute_stats.sh "$1/ubm.mdl" "exp/$task/$set/feats.scp" "$1/$set/stats.scp"; done
}

# make_ivectors STATS OUT RANK trains OUT/extractor.mdl, and writes OUT/{train,test}/ivectors.scp.
make_ivectors() {
  local set
  train_ivector_extractor.sh "$1/ubm.mdl" "$1/train/stats.scp" "$2/extractor.mdl" "--rank=$3" \
    "--iterations=$ivector_iterations" "--seed=$seed"
  for set in train test; do extract_ivectors.sh "$2/extractor.mdl" "$1/$set/stats.scp" "$2/$set/ivectors.scp"; done
}

# train_chosen_ldrl DATA VECTORS.scp LOOKUP.ark BACKEND [train-ldrl options], with the task's search.
train_chosen_ldrl() {
  train_ldrl.sh "${@:1:4}" "${ldrl_settings[@]}" ${search:+"--search=exp/$task/search/search.txt"} "${@:5}"
}
