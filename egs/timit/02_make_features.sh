#!/usr/bin/env bash
# Features, and the lookup table from the same ones before mean normalisation and deltas.
# exp/conf holds the files of conf/, with the options filled in.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)

for task in $tasks; do
  data=data/$task exp=exp/$task
  if [ -s exp/conf/ready_features ]; then
    steps/import_features.sh --config "$conf/import.conf" "$data/train" "$exp/train"
    steps/import_features.sh --config "$conf/import.conf" "$data/test" "$exp/test"
    steps/import_features.sh --config "$conf/import.conf" "$data/train" "$exp/raw"
  else
    steps/make_features.sh --config "$conf/features.conf" "$data/train" "$exp/train"
    steps/make_features.sh --config "$conf/features.conf" "$data/test" "$exp/test"
    steps/make_features.sh --config "$conf/features.conf" --cmn none --delta-order 0 "$data/train" "$exp/raw"
  fi
  steps/make_lookup_table.sh --config "$conf/lookup.conf" "$data/train" "$exp/raw/feats.scp" "$exp/lookup.ark"
done
