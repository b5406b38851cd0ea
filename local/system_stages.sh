# shellcheck shell=bash
# From data/{train,enroll,test,trials} to the report: the stages of egs/custom, which other recipes run too.
print_settings | spkrec check-plan "${bases[@]}" - || exit
plan_with spkrec resolve-plan exp/log/settings data exp/plan
stage ../custom/02_make_features.sh "Compute features"
stage ../custom/03_train_ubm.sh "Train the UBM"
stage ../custom/04_compute_stats.sh "Compute statistics"
stage ../custom/05_train_extractors.sh "Train the extractors"
stage ../custom/06_extract_vectors.sh "Extract vectors"
stage ../custom/07_score.sh "Train the back ends and score"
stage ../custom/08_make_system.sh "Calibrate, and write the system"
stage ../custom/09_report.sh "Measure and report"
