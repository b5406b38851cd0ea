#!/usr/bin/env bash
# exp/submission.txt, from an LDRL model that trains on the held-out utterances too.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features) exp=exp/apollo all=exp/apollo/labelled new=exp/apollo/unlabelled

if [ -d data/labelled ] && [ ! -s data/unlabelled/wav.scp ]; then
  echo "  all the audio is labelled, so there is nothing to submit" >&2
  exit
fi

if [ -s exp/conf/ready_features ]; then
  steps/import_features.sh --config "$conf/import.conf" data/labelled "$all"
  steps/import_features.sh --config "$conf/import.conf" data/unlabelled "$new"
else
  steps/make_features.sh --config "$conf/features.conf" --cmn none --delta-order 0 data/labelled "$all"
  steps/make_features.sh --config "$conf/features.conf" data/unlabelled "$new"
fi
steps/make_lookup_table.sh --config "$conf/lookup.conf" data/labelled "$all/feats.scp" "$all/lookup.ark"
run_inline "$all/ivectors.scp" spkrec join-tables "$exp"/{train,test}/ivectors.scp "$all/ivectors.scp"
steps/train_ldrl.sh --config exp/conf/backends/ldrl.conf ${search:+"--search=$exp/search/search.txt"} \
  data/labelled "$all/ivectors.scp" "$all/lookup.ark" "$all/backend.mdl"

steps/compute_stats.sh "$exp/ubm.mdl" "$new/feats.scp" "$new/stats.scp"
steps/extract_ivectors.sh "$exp/extractor.mdl" "$new/stats.scp" "$new/ivectors.scp"
steps/score_speakers.sh "$all/backend.mdl" data/labelled "$all/ivectors.scp" "$new/ivectors.scp" "$new/scores.scp"
run_inline exp/submission.txt spkrec rank-speakers "--top=$top" data/labelled/utt2spk "scp:$new/scores.scp" exp/submission.txt
