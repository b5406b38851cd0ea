#!/usr/bin/env bash
# Latent discriminative representation learning (Huang and others, 2021) and its baselines, on TIMIT.
# Usage: run.sh --corpus DIR [options]
# --config conf/paper.conf takes the paper's settings, and --grid true adds its Table 3.
# --config conf/xvector.conf adds x-vectors, and conf/baselines.conf all the paper's baselines. Both need PyTorch.
# --folds 10 --test-seconds 1 makes enough errors to tell the systems apart.
. "$(dirname "$0")/../../utils/recipe.sh"
option protocols both "timit120, timit630 or both"
option folds 0 "test on every sentence of the protocol's speakers, in this many turns; 10 holds out one at a time"
option test_seconds 0.0 "keep this much of each test's middle; 0 keeps all"
option components_120 256 "Gaussians in the UBM of the 120-speaker protocol"
option rank_120 100 "dimension of its i-vectors"
option components_630 1024 "Gaussians in the UBM of the all-speaker protocol"
option rank_630 200 "dimension of its i-vectors"
option grid false "also try every size of UBM with every rank, on the 120 speakers"
option grid_components "16 32 64 128 256 512 1024" "the grid's sizes of UBM"
option grid_ranks "100 200 300 400" "the grid's ranks"
option xvectors false "also train x-vectors, and score them by PLDA and by LDRL"
option augment "" "effects for a second copy of the x-vectors' training set, such as reverb,eq,noise"
option xvector_options "" "more options for train-xvector"
option baselines "" "also train and score these, of vae, clstm, uai and elm_fusion"
option vae_options "" "more options for train-vae"
option clstm_options "" "more options for train-clstm"
option uai_options "" "more options for train-uai"
option elm_components 256 "Gaussians in the UBM of each of elm_fusion's streams"
option elm_rank 100 "dimension of their i-vectors"
. "$root/local/ldrl_options.sh"
choices protocols timit120 timit630 both
start_recipe "$@"
[ "$grid" = false ] || [ "$protocols" != timit630 ] || die "--grid needs the protocol timit120"
baselines=$(lower_case "${baselines//,/ }")
for system in $baselines; do
  [[ $system =~ ^(vae|clstm|uai|elm_fusion)$ ]] || die "--baselines takes vae, clstm, uai and elm_fusion, not '$system'"
  [ "$system" != uai ] || [ "$xvectors" = true ] || die "uai is trained on x-vectors, so add --xvectors true"
done
if [ "$xvectors" = true ] || [[ $baselines =~ vae|clstm ]]; then spkrec check-device --torch; fi
check_search
[ "$grid" = false ] || [ "$folds" -eq 0 ] || die "--grid has the paper's own split, so it takes no --folds"

export protocol_names=${protocols/both/timit120 timit630} fold_tasks="" top=1
for protocol in $protocol_names; do
  for ((fold = 1; fold <= folds && fold <= 10; fold++)); do fold_tasks+=" $protocol/fold$fold"; done
done
export tasks=${fold_tasks:-$protocol_names} variation="" cores=all
# Folds are of one size, so they run side by side.
[ "$folds" -eq 0 ] || cores=shared
# The results name a protocol that is not the paper's like timit630_10folds_1s.
[ "$folds" -eq 0 ] || variation+=_${folds}folds
[[ $test_seconds != *[1-9]* ]] || variation+=_${test_seconds}s

stage ./01_prepare_data.sh "Prepare the data"
plan_with spkrec resolve-configs exp/log/settings "$recipe/conf" exp/conf
stage ./02_make_features.sh "Compute features and the lookup table"
stage ./03_train_ubm.sh "Train the UBM and compute statistics"
stage ./04_make_ivectors.sh "Train the extractor and extract vectors"
stage ./05_search.sh "Choose LDRL's settings on held-out utterances"
stage ./06_score.sh "Train the back ends and score"
[ "$grid" = false ] || stage ./07_grid.sh "Try the grid of mixture sizes and ranks"
[ "$xvectors" = false ] || stage ./08_xvectors.sh "Train and score x-vectors"
[ -z "$baselines" ] || stage ./08_baselines.sh "Train and score the paper's other baselines"
stage ./09_report.sh "Measure and report"
finish_recipe
