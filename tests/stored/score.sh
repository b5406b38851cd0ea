#!/usr/bin/env bash
# Score the stored clips with the stored models, from the folder that store.sh wrote.
# Usage: score.sh OUTPUT
set -euo pipefail
out=$1

spkrec compute-features --config=front_end.conf scp:wav.scp "ark:$out/feats.ark"
spkrec compute-stats --order=2 ubm.mdl "ark:$out/feats.ark" "ark:$out/stats.ark"
spkrec extract-ivectors ivectors.mdl "ark:$out/stats.ark" "ark:$out/ivectors.ark"
spkrec extract-supervectors extended.mdl "ark:$out/stats.ark" "ark:$out/extended.ark"
spkrec extract-mean-supervectors --relevance=2 ubm.mdl "ark:$out/feats.ark" "ark:$out/means.ark"
spkrec extract-xvectors xvectors.mdl "ark:$out/feats.ark" "ark:$out/xvectors.ark"
spkrec score-gmms speakers.mdl "ark:$out/feats.ark" "ark:$out/gmm_ubm.ark"

for pair in plda:ivectors bare_plda:ivectors elm:ivectors nap:means cosine:xvectors ldrl:extended; do
  backend=${pair%:*} vectors=ark:$out/${pair#*:}.ark
  spkrec score-trials "$backend.mdl" "$vectors" utt2spk "$vectors" trials "$out/$backend.txt"
done
