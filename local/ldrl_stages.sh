# shellcheck shell=bash
# From data/TASK/{train,test} to each system's scores. egs/apollo links to these stages of egs/timit.
case $(printf %s "$search" | tr '[:upper:]' '[:lower:]') in
*anchors=* | *variant=* | *random?table=*)
  die "--search cannot vary anchors, variant or random-table, which tell the systems apart"
  ;;
esac
stage 02_make_features.sh "Compute features and the lookup table"
stage 03_train_ubm.sh "Train the UBM and compute statistics"
stage 04_make_ivectors.sh "Train the extractor and extract i-vectors"
stage 05_search.sh "Choose LDRL's settings on held-out utterances"
stage 06_score.sh "Train the back ends and score"
