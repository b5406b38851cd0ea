# shellcheck shell=bash
# The options of egs/custom's stages, for every recipe that runs them.
all_systems="ivector_plda ivector_cosine ldrl elm gmm_ubm extended supervector supervector_standardised"
option preset ivector "the family of defaults: ivector"
option systems ivector_plda,ivector_cosine "what to build, the first giving exp/scores.txt: ${all_systems// /, }"
option feature mfcc "mfcc, plp, ssc, glomm or pitch"
option sample_rate 16000 "all audio is resampled to this; 8000 suits telephone speech"
option channel -1 "the channel to take, from 0; -1 averages them"
option num_ceps 20 "coefficients per frame of mfcc, plp or ssc, before two orders of deltas"
option feature_options "" "more options for compute-features"
option train_subsample 2 "train on every n-th frame of the training set"
option skip_unreadable false "count corrupt or missing audio as lost, rather than stop"
option max_lost 0.1 "fail when more than this share of a set is silent, too short or skipped"
option num_components 256 "Gaussians in the UBM"
option ubm_iterations 2 "EM iterations over the corpus, after the UBM has grown on a sample"
option ubm_options "" "more options for train-ubm"
option rank 100 "dimension of i-vectors and reduced supervectors"
option ivector_iterations 1 "EM iterations over the corpus, after the extractor has started on a sample"
option supervector_options "" "more options for train-supervector-pca"
option backend_options "" "more options for train-backend, for the systems with PLDA"
option score_norm asnorm "none, snorm or asnorm, with the training set as cohort"
option cohort_top 100 "closest cohort vectors that asnorm uses"
choices preset ivector
choices systems "$all_systems"
choices feature mfcc plp ssc glomm pitch
choices score_norm none snorm asnorm

# For recipes to change: the set that is enrolled, and what is measured.
export enroll_set=enroll protocols="all trials"
