#!/usr/bin/env bash
# The corpus to data/train, which also enrols, and data/test.
. "$(dirname "$0")/../../utils/stage.sh"

[ -n "$corpus" ] || die "name the corpus with --corpus DIR. NTIMIT is licensed by the Linguistic Data Consortium" \
  "as LDC93S2. To try the toolkit without it, run egs/demo/run.sh"

if [ "$held_out" = false ]; then
  run_inline data spkrec prepare-timit --protocol=sa "$corpus" data
else
  run_inline data/whole spkrec prepare-timit --protocol=sa "$corpus" data/whole
  run_inline data spkrec hold-out --share=0.25 "--seed=$seed" data/whole/train data
fi
