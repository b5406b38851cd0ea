#!/usr/bin/env bash
# The other systems of the paper's Tables 7 and 9, each in exp/TASK/SYSTEM.
. "$(dirname "$0")/../../utils/stage.sh"
conf=exp/conf/$(<exp/conf/features)

# score_network TASK SYSTEM FOLDER, where FOLDER holds {train,test}/feats.scp
score_network() {
  local data=data/$1/train own=exp/$1/$2
  steps/extract_xvectors.sh "$own/network.mdl" "$3/train/feats.scp" "$own/train/embeddings.scp"
  steps/extract_xvectors.sh "$own/network.mdl" "$3/test/feats.scp" "$own/test/embeddings.scp"
  steps/train_backend.sh --config "exp/conf/backends/$2.conf" "$data" "$own/train/embeddings.scp" "$own/backend.mdl"
  steps/score_speakers.sh "$own/backend.mdl" "$data" "$own"/{train,test}/embeddings.scp "$own/scores.scp"
}

run_vae() {
  local data=data/$1 exp=exp/$1
  steps/train_vae.sh --config exp/conf/networks/vae.conf "$data/train" "$exp/train/feats.scp" "$exp/vae/network.mdl"
  score_network "$1" vae "$exp"
}

run_clstm() {
  local data=data/$1 own=exp/$1/clstm set
  for set in train test; do
    steps/make_features.sh --config "$conf/features.conf" --config exp/conf/networks/clstm_features.conf "$data/$set" "$own/$set"
  done
  steps/train_clstm.sh --config exp/conf/networks/clstm.conf "$data/train" "$own/train/feats.scp" "$own/network.mdl"
  score_network "$1" clstm "$own"
}

run_uai() {
  local data=data/$1 exp=exp/$1
  steps/train_uai.sh --config exp/conf/networks/uai.conf --xvector "$exp/xvector.mdl" \
    "$data/train" "$exp/train/feats.scp" ${augment:+"$exp/augmented/feats.scp"} "$exp/uai/network.mdl"
  score_network "$1" uai "$exp"
}

# score_stream TASK FEATURE NORMALISATION: i-vectors of their own, and an ELM.
score_stream() {
  local data=data/$1 own=exp/$1/elm_fusion/$2_$3 set
  for set in train test; do
    steps/make_features.sh --config "$conf/features.conf" --config "exp/conf/elm/$2.conf" --config "exp/conf/elm/$3.conf" \
      "$data/$set" "$own/$set"
  done
  steps/train_ubm.sh --config "$conf/ubm.conf" --num-components "$elm_components" "$own/train/feats.scp" "$own/ubm.mdl"
  steps/compute_stats.sh "$own/ubm.mdl" "$own/train/feats.scp" "$own/train/stats.scp"
  steps/compute_stats.sh "$own/ubm.mdl" "$own/test/feats.scp" "$own/test/stats.scp"
  steps/train_ivector_extractor.sh --config "$conf/ivectors.conf" --rank "$elm_rank" \
    "$own/ubm.mdl" "$own/train/stats.scp" "$own/extractor.mdl"
  steps/extract_ivectors.sh "$own/extractor.mdl" "$own/train/stats.scp" "$own/train/ivectors.scp"
  steps/extract_ivectors.sh "$own/extractor.mdl" "$own/test/stats.scp" "$own/test/ivectors.scp"
  steps/train_backend.sh --config exp/conf/backends/elm.conf "$data/train" "$own/train/ivectors.scp" "$own/backend.mdl"
  steps/score_speakers.sh "$own/backend.mdl" "$data/train" "$own"/{train,test}/ivectors.scp "$own/scores.scp"
}

# fuse_streams TASK SYSTEM RULE
fuse_streams() {
  local own=exp/$1/$2 streams=exp/$1/elm_fusion
  run_job "$own/scores" spkrec fuse-speakers "--rule=$3" "--seed=$seed" "--lost=$streams"/{mfcc,pncc}_{warped,cmvn}/test/lost \
    "data/$1"/{train,test}/utt2spk "scp:$streams"/{mfcc,pncc}_{warped,cmvn}/scores.scp "ark,scp:$own/scores.ark,$own/scores.scp"
}

run_elm_fusion() {
  local kind
  for kind in mfcc pncc; do
    spawn score_stream "$1" "$kind" warped
    spawn score_stream "$1" "$kind" cmvn
  done
  wait_all
  fuse_streams "$1" elm_fusion weighted
  fuse_streams "$1" elm_fusion_mean mean
  fuse_streams "$1" elm_fusion_max max
}

for task in $tasks; do
  for system in $baselines; do "run_$system" "$task"; done
done
