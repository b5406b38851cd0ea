# shellcheck shell=bash
# The options of the stages that egs/timit and egs/apollo share. egs/timit/conf shows where each one goes.
option feature mfcc "mfcc, or a .conf or .scp of your own"
option scores "" "score tables of your own, parted by commas, for the report"
option network "" "also score this pretrained network's embeddings: campplus, or an ONNX file"
option extended false "also score extended supervectors, reduced to the i-vectors' size"
option tuned false "also score LDRL with a table of the speakers' mean vectors, and no whitening"
option sample_rate 16000 "all audio is resampled to this"
option num_ceps 30 "cepstra per frame, with the energy"
option num_mel_bins 40 "mel filters"
option delta_order 1 "orders of deltas"
option cmn none "mean normalisation: none, utterance or sliding"
option vad false "keep only the frames that hold speech"
option feature_options "" "more options for compute-features"
option skip_unreadable true "count corrupt audio as lost, rather than stop"
option max_lost 0.1 "fail when more than this share of a set is silent, too short or skipped"
option ubm_iterations 2 "EM iterations over the corpus, after the UBM has grown on a sample"
option ivector_iterations 4 "EM iterations of the extractor"
option relevance 16 "the GMM-UBM's relevance factor"
option exemplars 0 "utterances per speaker that make the lookup table; 0 takes all"
option anchors enrolled "what LDRL scores against: enrolled vectors, or the table of the paper's eq. 12"
option ldrl_options "" "more options for train-ldrl"
option search "alpha=0.2,0.8 beta=0.2,0.6,1 ridge=0.5,0.85,2 latent-size=400,800" \
  "LDRL's settings to choose among, on held-out training utterances; empty for none"
option note "" "a remark to stand above the results"
choices cmn none utterance sliding
choices anchors enrolled table

check_search() {
  case $(lower_case "$search") in
  *anchors=* | *variant=* | *random?table=*)
    die "--search cannot vary anchors, variant or random-table, which tell the systems apart"
    ;;
  esac
}
