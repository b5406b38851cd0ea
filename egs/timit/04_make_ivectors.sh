#!/usr/bin/env bash
# An i-vector for each utterance. --extended adds a reduced extended supervector, and --network an embedding.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)

make_ivectors() {
  local exp=exp/$1 protocol=${1%/*}
  steps/train_ivector_extractor.sh --config "$conf/ivectors.conf" --config "exp/conf/$protocol/ivectors.conf" \
    "$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/extractor.mdl"
  steps/extract_ivectors.sh "$exp/extractor.mdl" "$exp/train/stats.scp" "$exp/train/ivectors.scp"
  steps/extract_ivectors.sh "$exp/extractor.mdl" "$exp/test/stats.scp" "$exp/test/ivectors.scp"
}

# The PCA takes its rank from the i-vectors' file.
make_supervectors() {
  local exp=exp/$1 protocol=${1%/*}
  steps/train_supervector_pca.sh --config "$conf/extended.conf" --config "exp/conf/$protocol/ivectors.conf" \
    "$exp/ubm.mdl" "$exp/train/stats.scp" "$exp/pca.mdl"
  steps/extract_supervectors.sh "$exp/pca.mdl" "$exp/train/stats.scp" "$exp/train/extended.scp"
  steps/extract_supervectors.sh "$exp/pca.mdl" "$exp/test/stats.scp" "$exp/test/extended.scp"
}

for task in $tasks; do
  spawn "--cores=$cores" make_ivectors "$task"
  [ "$extended" = false ] || spawn "--cores=$cores" make_supervectors "$task"
done
wait_all

# The network learns nothing here, so it runs once, and a fold takes its share.
[ -n "$network" ] || exit 0
for set in train test; do
  for protocol in $protocol_names; do
    steps/extract_embeddings.sh --config exp/conf/network.conf "data/$protocol/$set" "exp/$protocol/network/$set/embeddings.scp"
  done
  for fold in $fold_tasks; do
    run_inline "exp/$fold/network/$set" spkrec import-features "--source=exp/${fold%/*}/network/$set/embeddings.scp" \
      "data/$fold/$set" "exp/$fold/network/$set/embeddings.scp"
  done
done
