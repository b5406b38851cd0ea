#!/usr/bin/env bash
# Usage: search_ldrl.sh DATA VECTORS.scp RAW_FEATS.scp OUT GRID [search-ldrl options]
# Holds utterances out of DATA, and writes OUT/search.txt for train-ldrl --search. GRID is one word, such as
# "alpha=0.2,0.8 ridge=0.1,1". Reads seed and exemplars from the environment.
. "$(dirname "$0")/../utils/jobs.sh"
needs 5 "$@"
vectors=$2 out=$4 jobs=$SPKREC_NJ
read -ra grid <<<"$5"

find_lost "$vectors"
here "$out/split" hold-out "${lost[@]}" "--seed=${seed:-0}" "$1" "$out"
make_lookup_table.sh "$out/train" "$3" "$out/lookup.ark" "--seed=${seed:-0}" "--exemplars=${exemplars:-0}"
launch "$out/search" "$jobs" search-ldrl "--shard=JOB/$jobs" "${lost[@]}" "${@:6}" \
  "scp:$vectors" "ark:$out/lookup.ark" "$out"/{train,test}/utt2spk "$out/search.JOB.txt" "${grid[@]}"
gather "$out/search.txt" "$jobs" "$out/search.JOB.txt"
