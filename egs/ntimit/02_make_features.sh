#!/usr/bin/env bash
# Each feature of each set. exp/conf holds the files of conf/, with the options filled in.
. "$(dirname "$0")/../../utils/stage.sh"
computed_features=$(<exp/conf/computed_features) ready_features=$(<exp/conf/ready_features)

for set in train test; do
  for feature in $computed_features; do
    spawn steps/make_features.sh --config "exp/conf/$feature/features.conf" "data/$set" "exp/$feature/$set"
  done
  for feature in $ready_features; do
    spawn steps/import_features.sh --config "exp/conf/$feature/import.conf" "data/$set" "exp/$feature/$set"
  done
done
wait_all
