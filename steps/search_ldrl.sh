#!/usr/bin/env bash
# Usage: search_ldrl.sh [--exemplars 0] [--seed 0] [options] DATA VECTORS.scp RAW_FEATS.scp FOLDER GRID
# Holds utterances out of DATA, runs search-ldrl, and writes FOLDER/search.txt for train-ldrl --search.
# GRID is one word, such as "alpha=0.2,0.8 ridge=0.1,1".
. "$(dirname "$0")/../utils/step.sh"
read_step_options 5 "$@"
data=${arguments[0]} vectors=${arguments[1]} raw_feats=${arguments[2]} folder=${arguments[3]}

read -ra grid <<<"${arguments[4]}"
take_option exemplars 0
exemplars=$value
take_option seed 0
seed=$value
lost=$vectors.lost jobs=$SPKREC_NJ
[ -f "$lost" ] || lost=/dev/null

run_inline "$folder/split" spkrec hold-out "--lost=$lost" "--seed=$seed" "$data" "$folder"
"$SPKREC_ROOT/steps/make_lookup_table.sh" --seed "$seed" --exemplars "$exemplars" "$folder/train" "$raw_feats" "$folder/lookup.ark"
run_jobs "$folder/search" "$jobs" spkrec search-ldrl "--shard=JOB/$jobs" "--seed=$seed" "${options[@]}" \
  "scp:$vectors" "ark:$folder/lookup.ark" "$folder"/{train,test}/utt2spk "$folder/search.JOB.txt" "${grid[@]}"
job_files "$folder/search.JOB.txt" "$jobs"
run_inline "$folder/search.txt" spkrec join-tables "${files[@]}" "$folder/search.txt"
