#!/usr/bin/env bash
# The stages of egs/custom on a small corpus of synthetic voices. It needs no download.
# Usage: run.sh [options]
. "$(dirname "$0")/../../utils/recipe.sh"
. "$root/local/system_options.sh"
option num_components 64
option rank 40
option ivector_iterations 4
option preset conf/demo.toml
apply_preset "$@"
start_recipe "$@"
[ -z "$corpus" ] || die "the demo makes its own corpus; egs/custom/run.sh takes yours"
export report_title="spkrec demo"
export report_note="These voices are synthetic: the figures show that the toolkit runs, not how it does on speech."

stage ./01_make_corpus.sh "Synthesise the corpus"
. "$root/local/system_stages.sh"
finish_recipe
