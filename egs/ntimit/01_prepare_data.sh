#!/usr/bin/env bash
# The corpus to data/train, which also enrols, and data/test.
. "$(dirname "$0")/systems.sh"

[ -n "$corpus" ] || die "name the corpus with --corpus DIR. NTIMIT is licensed by the Linguistic Data Consortium" \
  "as LDC93S2. To try the toolkit without it, run egs/demo/run.sh"

if [ "$held_out" = false ]; then
  here data prepare-timit --protocol=sa "$corpus" data
else
  here data/whole prepare-timit --protocol=sa "$corpus" data/whole
  here data hold-out --share=0.25 "--seed=$seed" data/whole/train data
fi
