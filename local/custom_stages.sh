# shellcheck shell=bash
# From data/{train,enroll,test,trials} to the report. Other recipes link to these stages of egs/custom.
stage 02_make_features.sh "Compute features"
stage 03_train_ubm.sh "Train the UBM"
stage 04_compute_stats.sh "Compute statistics"
stage 05_train_extractors.sh "Train the extractors"
stage 06_extract_vectors.sh "Extract vectors"
stage 07_score.sh "Train the back ends and score"
stage 08_report.sh "Measure and report"
