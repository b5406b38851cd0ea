# shellcheck shell=bash
# The options of egs/custom's stages, for every recipe that runs them.
option preset ivector "the system to build: ivector"
option sample_rate 16000 "all audio is resampled to this; 8000 suits telephone speech"
option channel -1 "the channel to take, from 0; -1 averages them"
option num_ceps 20 "cepstra per frame, before two orders of deltas"
option cmn sliding "mean normalisation: sliding, utterance or none"
option feature_options "" "more options for compute-features"
option skip_unreadable false "count corrupt or missing audio as lost, rather than stop"
option max_lost 0.1 "fail when more than this share of a set is silent, too short or skipped"
option num_components 256 "Gaussians in the UBM"
option ubm_iterations 2 "EM iterations over the corpus, after the UBM has grown on a sample"
option ubm_options "" "more options for train-ubm"
option rank 100 "dimension of the i-vectors"
option ivector_iterations 2 "EM iterations of the extractor"
option backend_options "" "more options for train-backend, for PLDA"
option score_norm asnorm "none, snorm or asnorm, with the training set as cohort"
option cohort_top 100 "closest cohort vectors that asnorm uses"
# For recipes to change: the set that is enrolled, and what is measured.
export enroll_set=enroll protocols="all trials"
choices preset ivector
choices cmn sliding utterance none
choices score_norm none snorm asnorm
