#!/usr/bin/env bash
# The paper's Table 3. All cells share the features, and a row shares its UBM and statistics.
. "$(dirname "$0")/../../utils/stage.sh"
feature=$(<exp/conf/features) data=data/timit120 exp=exp/timit120
[ -n "$grid_components" ] && [ -n "$grid_ranks" ] || die "the grid needs --grid-components and --grid-ranks"

# make_row COMPONENTS
make_row() {
  local row=exp/grid/$1
  steps/train_ubm.sh --config "exp/conf/$feature/ubm.conf" --num-components "$1" "$exp/train/feats.scp" "$row/ubm.mdl"
  steps/compute_stats.sh "$row/ubm.mdl" "$exp/train/feats.scp" "$row/train/stats.scp"
  steps/compute_stats.sh "$row/ubm.mdl" "$exp/test/feats.scp" "$row/test/stats.scp"
}

# score_cell COMPONENTS RANK
score_cell() {
  local row=exp/grid/$1 cell=exp/grid/$1x$2
  steps/train_ivector_extractor.sh --config "exp/conf/$feature/ivectors.conf" --rank "$2" \
    "$row/ubm.mdl" "$row/train/stats.scp" "$cell/extractor.mdl"
  steps/extract_ivectors.sh "$cell/extractor.mdl" "$row/train/stats.scp" "$cell/train/ivectors.scp"
  steps/extract_ivectors.sh "$cell/extractor.mdl" "$row/test/stats.scp" "$cell/test/ivectors.scp"
  steps/train_ldrl.sh --config exp/conf/backends/ldrl.conf ${search:+"--search=$exp/search/search.txt"} \
    "$data/train" "$cell/train/ivectors.scp" "$exp/lookup.ark" "$cell/backend.mdl"
  steps/score_speakers.sh "$cell/backend.mdl" "$data/train" "$cell"/{train,test}/ivectors.scp "$cell/scores.scp"
}

largest_first="" cells=()
for components in $grid_components; do
  spawn make_row "$components"
  largest_first="$components $largest_first"
  for rank in $grid_ranks; do cells+=("$feature/${components}x$rank=scp:exp/grid/${components}x$rank/scores.scp"); done
done
wait_all

# The largest go first, so that no long job is left running alone.
for components in $largest_first; do
  for rank in $grid_ranks; do spawn score_cell "$components" "$rank"; done
done
wait_all

run_job exp/grid/measured.json spkrec measure-identification --protocol=grid \
  "$data"/{train,test}/utt2spk exp/grid/measured.json "${cells[@]}"
