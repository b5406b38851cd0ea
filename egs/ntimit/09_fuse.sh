#!/usr/bin/env bash
# GMM-UBM + i-vector + each kind of supervector, for each feature and for all together.
. "$(dirname "$0")/systems.sh"

fuse() {
  local kind=${1#*/fusion_} used=("${1%/*}") settings=("--seed=$seed") tables=() feature
  [ "${used[0]}" != all ] || used=("${feature_list[@]}")
  case $kind in
  *_oracle) kind=${kind%_oracle} settings+=(--oracle "--draws=$draws") ;;
  *_without_glomm) kind=${kind%_without_glomm} && read -ra used <<<"${feature_list[*]/glomm/}" ;;
  esac
  for feature in "${used[@]}"; do
    settings+=("--lost=exp/$feature/test/lost")
    tables+=("scp:exp/$feature"/{gmm_ubm,ivector_plda,"$kind"}/speakers.scp)
  done
  launch "exp/$1/speakers" 1 fuse-speakers "${settings[@]}" data/{train,test}/utt2spk "${tables[@]}" \
    "ark,scp:exp/$1/speakers.ark,exp/$1/speakers.scp"
}
fusions | for_each_line fuse
