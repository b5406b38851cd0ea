#!/usr/bin/env bash
# Extended supervectors on NTIMIT (Wilkinghoff, 2018): five features, three representations and their fusions.
# Usage: run.sh --corpus DIR [--config conf/paper.conf] [options]
# DIR holds NTIMIT or TIMIT, with any number of speakers. SX and SI sentences train and enrol; SA sentences test.
. "$(dirname "$0")/../../utils/recipe.sh"

option features mfcc,plp,ssc,glomm,pitch "the features to use"
option held_out false "test on two of each speaker's SX and SI sentences, never on SA: for choosing settings"
option feature_options "" "more options for compute-features"
option skip_unreadable true "count corrupt audio as lost, rather than stop"
option max_lost 0.1 "fail when more than this share of a set gives no features"
option num_components 256 "Gaussians in the UBMs of MFCC, PLP and SSC"
option few_components 32 "Gaussians in the UBMs of the GLOMM-style and pitch features"
option ubm_iterations 20 "most EM iterations of a UBM, after it has grown on a sample"
option ubm_options "--tolerance=2e-4" "more options for train-ubm"
option rank 400 "dimension of i-vectors and reduced supervectors"
option pitch_rank 25 "the same for pitch, whose standard supervector is small"
option pitch_extended_rank 200 "dimension of the reduced extended pitch supervector"
option ivector_iterations 50 "most EM iterations of an extractor"
option ivector_tolerance 0.01 "stop once an iteration gains less than this share of the objective"
option pca_iterations 5 "passes of the supervectors' randomised PCA"
option gmm_relevance 16.0 "MAP's relevance factor for the GMM-UBM"
option relevance 1.0 "the same for every kind of supervector of MFCC, PLP and SSC"
option few_relevance 16.0 "the same for the GLOMM-style and pitch features, whose components each see more frames"
option ivector_transform wccn,length-norm "what precedes PLDA for i-vectors; see train-backend"
option supervector_transform wccn,length-norm "the same for every kind of supervector"
option plda_rank 200 "size of PLDA's speaker subspace"
option plda_iterations 3 "EM iterations of PLDA"
option draws 500 "draws of 10 speakers"
option note "" "a remark to stand above the results, such as that the corpus is a stand-in"
choices features mfcc plp ssc glomm pitch
start_recipe "$@"

stage 01_prepare_data.sh "Prepare the data"
stage 02_make_features.sh "Compute features"
stage 03_train_ubms.sh "Train the UBMs"
stage 04_compute_stats.sh "Compute statistics"
stage 05_gmm_ubm.sh "Enrol and score GMM-UBM"
stage 06_ivectors.sh "Train and score i-vectors"
stage 07_supervectors.sh "Train and score supervectors"
stage 08_ablations.sh "Leave out one block at a time"
stage 09_fuse.sh "Fuse the scores"
stage 10_report.sh "Measure and report"
finish_recipe
