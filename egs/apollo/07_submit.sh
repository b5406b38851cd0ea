#!/usr/bin/env bash
# exp/submission.txt, from an LDRL model that trains on the held-out utterances too.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

task=apollo all=exp/apollo/labelled new=exp/apollo/unlabelled
if [ ! -s data/unlabelled/wav.scp ]; then
  echo "  all the audio is labelled, so there is nothing to submit"
  rm -f exp/submission.txt
  exit
fi

make_lookup data/labelled "$all" "$all/lookup.ark"
here "$all/ivectors.scp" concatenate exp/apollo/{train,test}/ivectors.scp "$all/ivectors.scp"
train_chosen_ldrl data/labelled "$all/ivectors.scp" "$all/lookup.ark" "$all/backend.mdl"

make_mfcc data/unlabelled "$new"
compute_stats.sh exp/apollo/ubm.mdl "$new/feats.scp" "$new/stats.scp"
extract_ivectors.sh exp/apollo/extractor.mdl "$new/stats.scp" "$new/ivectors.scp"
score_speakers.sh "$all/backend.mdl" data/labelled {"$all","$new"}/ivectors.scp "$new/scores.scp"
here exp/submission.txt rank-speakers "--top=$top" "--lost=$new/lost" data/labelled/utt2spk \
  "scp:$new/scores.scp" exp/submission.txt
