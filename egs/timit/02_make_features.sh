#!/usr/bin/env bash
# Features, and the lookup table from the same ones before mean normalisation and deltas.
# exp/conf holds the files of conf/, with the options filled in.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)

for protocol in $protocol_names; do
  data=data/$protocol exp=exp/$protocol
  if [ -s exp/conf/ready_features ]; then
    [ ! -f "$data/test/segments" ] || die "--test-seconds cuts audio, so ready-made features cannot have it"
    steps/import_features.sh --config "$conf/import.conf" "$data/train" "$exp/train"
    steps/import_features.sh --config "$conf/import.conf" "$data/test" "$exp/test"
    steps/import_features.sh --config "$conf/import.conf" "$data/train" "$exp/raw"
  else
    steps/make_features.sh --config "$conf/features.conf" "$data/train" "$exp/train"
    steps/make_features.sh --config "$conf/features.conf" "$data/test" "$exp/test"
    steps/make_features.sh --config "$conf/features.conf" --cmn none --delta-order 0 "$data/train" "$exp/raw"
  fi
done

# A fold takes its share of those, without a copy.
for fold in $fold_tasks; do
  whole=exp/${fold%/*}
  spawn steps/import_features.sh --max-lost 1 --source "$whole/train/feats.scp" "data/$fold/train" "exp/$fold/train"
  spawn steps/import_features.sh --max-lost 1 --source "$whole/test/feats.scp" "data/$fold/test" "exp/$fold/test"
  spawn steps/import_features.sh --max-lost 1 --source "$whole/raw/feats.scp" "data/$fold/train" "exp/$fold/raw"
done
wait_all

for task in $tasks; do
  steps/make_lookup_table.sh --config "$conf/lookup.conf" "data/$task/train" "exp/$task/raw/feats.scp" "exp/$task/lookup.ark"
done
