# shellcheck shell=bash
# The options of egs/custom's stages, for every recipe that runs them. The defaults here are the ivector preset's.
all_features="mfcc plp ssc glomm pitch rcc rcc_linear rcc_low rcc_high mfcc_normal"
all_systems="supervector_nap ivector_plda ivector_cosine ldrl elm gmm_ubm extended supervector"
all_systems+=" supervector_standardised xvector_plda xvector_cosine ldrl_xvector"
option preset ivector "the family of defaults: best, which fuses five front ends, or ivector"
option feature mfcc "front ends, parted by commas: ${all_features// /, }"
option systems ivector_plda,ivector_cosine "what to build on each: ${all_systems// /, }"
option fuse false "fuse all of those into exp/scores.txt and exp/system, rather than take the first"
option sample_rate auto "all audio is resampled to this; auto is 16000, or 8000 for telephone speech"
option channel -1 "the channel to take, from 0; -1 averages them"
option num_ceps 20 "coefficients per frame of all but glomm and pitch, before two orders of deltas"
option feature_options "" "more options for compute-features"
option augment "" "also train on a copy with these effects, from reverb, eq, noise, telephone"
option max_utterances 0 "most training utterances to use, shared among the speakers; 0 for all"
option calibration_speakers 60 "most training speakers to calibrate on"
option train_subsample 2 "train on every n-th frame of the training set"
option compress false "store the training features in a quarter of the space, with a little loss"
option skip_unreadable false "count corrupt or missing audio as lost, rather than stop"
option max_lost 0.1 "fail when more than this share of a set is silent, too short or skipped"
option num_components 256 "Gaussians in the UBM, if there is enough audio"
option ubm_iterations 2 "EM iterations over the corpus, after the UBM has grown on a sample"
option ubm_options "" "more options for train-ubm"
option rank 100 "dimension of i-vectors and reduced supervectors, if there are enough utterances"
option ivector_iterations 1 "EM iterations over the corpus, after the extractor has started on a sample"
option supervector_options "" "more options for train-supervector-pca"
option xvector_options "" "more options for train-xvector"
option backend_options "" "more options for train-backend, for the systems with PLDA or NAP"
option score_norm asnorm "none, snorm or asnorm, with the training set as cohort"
option cohort_top 100 "closest cohort vectors that asnorm uses"
choices preset best ivector
feature=, choices feature "$all_features"
choices systems "$all_systems"
choices score_norm none snorm asnorm

# For recipes to change: the set that is enrolled, what is measured, and a script of ready-made vectors.
export enroll_set=enroll protocols="all trials" embeddings=

best_preset() {
  option feature rcc,rcc_linear,rcc_low,rcc_high,mfcc_normal
  option systems supervector_nap
  option fuse true
  option augment reverb,eq,noise
  option max_utterances 4000
  option train_subsample 1
  option compress true
  option num_components 192
  option cohort_top 150
}

# Defaults depend on the preset, so the options are read once ahead, with any fault left for the real reading.
# Call this last before start_recipe.
apply_preset() {
  local word words=() chosen
  for word in "$@"; do case $word in -h | --help) ;; *) words+=("$word") ;; esac done
  chosen=$(parse_options "$recipe" ${words[@]+"${words[@]}"} 2>/dev/null && echo "$preset ${embeddings:+vectors}") || true
  case $chosen in best*) best_preset ;; esac
  case $chosen in *vectors) option systems xvector_plda,xvector_cosine,ldrl_xvector,elm ;; esac
}
