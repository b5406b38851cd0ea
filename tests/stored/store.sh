#!/usr/bin/env bash
# Store a tiny model of every kind, and a system with enrolled speakers, with the spkrec that is on PATH.
# Usage: store.sh FOLDER
# It made format_1.zip with release 0.1.0. Adapt it when a new format is released, and keep the old archives.
set -euo pipefail
scores=$(cd "$(dirname "$0")" && pwd)/score.sh
mkdir -p "$1/scratch"
cd "$1"

spkrec make-demo-corpus scratch/corpus
spkrec prepare-custom scratch/corpus scratch/data
train=scratch/data/train
spkrec subset-data --speakers=3 --per-speaker=2 "$train" scratch/few
cp scratch/few/utt2spk .
mkdir audio
while read -r key path; do
  sox "$path" -r 8000 "audio/${key//\//-}.flac" trim 0 2
  echo "$key audio/${key//\//-}.flac"
done <scratch/few/wav.scp >wav.scp

printf '%s\n' --sample-frequency=8000 --num-ceps=6 --delta-order=0 >front_end.conf
spkrec compute-features --config=front_end.conf "scp:$train/wav.scp" ark,scp:scratch/feats.ark,scratch/feats.scp
spkrec train-ubm --num-components=4 scp:scratch/feats.scp ubm.mdl
spkrec compute-stats --order=2 ubm.mdl scp:scratch/feats.scp ark:scratch/stats.ark
spkrec enroll-gmms ubm.mdl ark:scratch/stats.ark utt2spk speakers.mdl
spkrec train-ivector-extractor --rank=6 ubm.mdl ark:scratch/stats.ark ivectors.mdl
spkrec train-supervector-pca --rank=6 ubm.mdl ark:scratch/stats.ark extended.mdl
# The smallest network that the tool offers would take 2 MB.
python3 - train-xvector --epochs=5 scp:scratch/feats.scp "$train/utt2spk" xvectors.mdl <<'PYTHON'
from spkrec import cli
from spkrec.models.xvector_training import SIZES

SIZES["small"] = (((8, 5, 1, 1), (12, 3, 2, 3), (12, 3, 1, 1), (12, 1, 1, 1), (16, 1, 1, 1)), 8)
cli.main()
PYTHON

spkrec extract-ivectors ivectors.mdl ark:scratch/stats.ark ark:scratch/ivectors.ark
spkrec extract-supervectors extended.mdl ark:scratch/stats.ark ark:scratch/extended.ark
spkrec extract-mean-supervectors --relevance=2 ubm.mdl scp:scratch/feats.scp ark:scratch/means.ark
spkrec extract-xvectors xvectors.mdl scp:scratch/feats.scp ark:scratch/xvectors.ark
spkrec make-lookup-table scp:scratch/feats.scp "$train/utt2spk" ark:scratch/lookup.ark

cohort=(--score-norm=asnorm --cohort-size=12 --cohort-top=6)
spkrec train-backend "${cohort[@]}" ark:scratch/ivectors.ark "$train/utt2spk" plda.mdl
spkrec train-backend "${cohort[@]}" --method=cosine --transform=nap,length-norm ark:scratch/means.ark "$train/utt2spk" nap.mdl
spkrec train-backend --method=cosine --transform=lda --lda-dim=4 ark:scratch/xvectors.ark "$train/utt2spk" cosine.mdl
spkrec train-backend --method=elm --elm-units=20 ark:scratch/ivectors.ark utt2spk elm.mdl
spkrec train-ldrl --latent-size=8 ark:scratch/extended.ark ark:scratch/lookup.ark "$train/utt2spk" ldrl.mdl
spkrec convert-model --to=kaldi plda.mdl scratch/kaldi_plda
spkrec convert-model scratch/kaldi_plda bare_plda.mdl

models=$(cut -d' ' -f2 utt2spk | uniq)
while read -r key speaker; do
  for model in $models; do
    if [ "$model" = "$speaker" ]; then echo "$model $key target"; else echo "$model $key nontarget"; fi
  done
done <utt2spk >trials
"$scores" scratch/first
spkrec train-calibration trials scratch/first/{plda,nap,cosine,ldrl}.txt calibration.mdl

spkrec pack-branch --config=front_end.conf --ubm=ubm.mdl ivectors.mdl plda.mdl plda.branch
spkrec pack-branch --config=front_end.conf --relevance=2 ubm.mdl nap.mdl nap.branch
spkrec pack-branch --config=front_end.conf xvectors.mdl cosine.mdl cosine.branch
spkrec pack-branch --config=front_end.conf --ubm=ubm.mdl extended.mdl ldrl.mdl ldrl.branch
spkrec pack-system calibration.mdl {plda,nap,cosine,ldrl}.branch system
clips=(audio/*)
spkrec enroll system "Ann Lee" "${clips[@]:0:2}"
spkrec enroll system "Zoë" "${clips[2]}"
spkrec enroll system bob "${clips[4]}"

"$scores" expected
spkrec apply-calibration calibration.mdl trials expected/{plda,nap,cosine,ldrl}.txt expected/llrs.txt
spkrec identify --json system audio >expected/identify.json
rm -r scratch
