# shellcheck shell=bash
# From data/{train,enroll,test,trials} to the report. Other recipes link to these stages of egs/custom.
if [ -n "$embeddings" ]; then
  for name in ${systems//,/ }; do
    case $name in *xvector* | elm) ;; *) die "$name needs audio, and --embeddings gives vectors" ;; esac
  done
  stage 02_make_features.sh "Set speakers aside for calibration"
else
  case $systems in *xvector*) spkrec check-device --torch ;; esac
  stage 02_make_features.sh "Set speakers aside for calibration, and compute features"
  stage 03_train_ubm.sh "Train the UBM"
  stage 04_compute_stats.sh "Compute statistics"
  stage 05_train_extractors.sh "Train the extractors"
  stage 06_extract_vectors.sh "Extract vectors"
fi
stage 07_score.sh "Train the back ends and score"
stage 08_make_system.sh "Calibrate, and write the system"
stage 09_report.sh "Measure and report"
