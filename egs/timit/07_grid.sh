#!/usr/bin/env bash
# The paper's Table 3. All cells share the features, and a row shares its UBM and statistics.
. "$(dirname "$0")/../../utils/stage.sh"
. "$SPKREC_ROOT/local/ldrl_tasks.sh"

task=timit120 cells=() named=()
read -ra sizes <<<"$grid_components"
read -ra ranks <<<"$grid_ranks"
[ ${#sizes[@]} -gt 0 ] && [ ${#ranks[@]} -gt 0 ] || die "the grid needs --grid-components and --grid-ranks"
for size in "${sizes[@]}"; do
  for rank in "${ranks[@]}"; do
    # The largest go first, so that no long job is left running alone.
    cells=("${size}x$rank" ${cells[@]+"${cells[@]}"})
    named+=("mfcc/${size}x$rank=scp:exp/grid/${size}x$rank/scores.scp")
  done
done

make_row() { make_stats "exp/grid/$1" "$1"; }
score_cell() {
  local out=exp/grid/$1 data=data/$task/train
  make_ivectors "exp/grid/${1%x*}" "$out" "${1#*x}"
  here "$out/train/lost" concatenate "exp/$task/train/lost" "$out/train/lost"
  train_chosen_ldrl "$data" "$out/train/ivectors.scp" "exp/$task/lookup.ark" "$out/backend.mdl"
  score_speakers.sh "$out/backend.mdl" "$data" "$out"/{train,test}/ivectors.scp "$out/scores.scp"
}
side_by_side make_row "${sizes[@]}"
side_by_side score_cell "${cells[@]}"
launch exp/grid/measured.json 1 measure-identification --protocol=grid "--lost=exp/$task/test/lost" \
  "data/$task"/{train,test}/utt2spk exp/grid/measured.json "${named[@]}"
