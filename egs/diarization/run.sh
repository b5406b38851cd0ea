#!/usr/bin/env bash
# Who spoke when, in a corpus of calls or meetings, with the errors if the true turns are known.
# Usage: run.sh --corpus DIR [--reference FILE.rttm] [options]
# DIR holds audio files or a wav.scp, and perhaps RTTM files, which are then the reference.
. "$(dirname "$0")/../../utils/recipe.sh"

option reference "" "the true turns, as RTTM, in place of the corpus's own"
option uem "" "score only the stretches in this UEM file"
option collar 0.25 "seconds that DER forgives on each side of a reference's boundary"
option segments "" "take the stretches in this Kaldi file for the speech, in place of the detector's"
option network campplus "the embedding network: campplus, or an ONNX file"
option channel -1 "channel to take, from 0; -1 averages them all"
option num_speakers "" "how many speakers every recording has, if you know"
option reco2num_spk "" "the same for each recording, as lines of \`recording count\`"
option turn_options "" "more options for make-turns, such as --max-speakers=4"
start_recipe "$@"

stage ./01_prepare_data.sh "Prepare the data"
stage ./02_make_windows.sh "Detect speech"
stage ./03_extract_embeddings.sh "Embed the windows"
stage ./04_make_turns.sh "Find speakers and turns"
stage ./05_report.sh "Measure and report"
finish_recipe
