#!/usr/bin/env bash
# GMM-UBM + i-vector + each kind of supervector, for each feature and for all together.
. "$(dirname "$0")/../../utils/stage.sh"
features=$(<exp/conf/features) own_scores=$(<exp/conf/own_scores)

# fuse NAME ORACLE TABLES... writes exp/NAME/speakers.scp, and lists it for the report.
fuse() {
  spawn run_job "exp/$1/speakers" spkrec fuse-speakers "--seed=$seed" "--draws=$draws" "--oracle=$2" \
    data/{train,test}/utt2spk "${@:3}" "ark,scp:exp/$1/speakers.ark,exp/$1/speakers.scp"
  fusions+=("$1")
}

own_tables=()
for name in $own_scores; do
  run_job "exp/own/$name/speakers" spkrec import-speaker-scores --config "exp/conf/own/$name.conf" \
    data/{train,test}/utt2spk "ark,scp:exp/own/$name/speakers.ark,exp/own/$name/speakers.scp"
  own_tables+=("scp:exp/own/$name/speakers.scp")
done

fusions=()
for kind in supervector supervector_standardised extended; do
  all_tables=() without_glomm=()
  for feature in $features; do
    tables=("scp:exp/$feature"/{gmm_ubm,ivector_plda,"$kind"}/speakers.scp)
    fuse "$feature/fusion_$kind" false "${tables[@]}"
    fuse "$feature/fusion_${kind}_oracle" true "${tables[@]}"
    all_tables+=("${tables[@]}")
    [ "$feature" = glomm ] || without_glomm+=("${tables[@]}")
  done
  if [ ${#all_tables[@]} -gt ${#tables[@]} ]; then
    fuse "all/fusion_$kind" false "${all_tables[@]}"
    fuse "all/fusion_${kind}_oracle" true "${all_tables[@]}"
  fi
done

# These start from the last of those, the extended supervectors' fusion.
if [ ${#without_glomm[@]} -gt 0 ] && [ ${#without_glomm[@]} -lt ${#all_tables[@]} ]; then
  fuse all/fusion_extended_without_glomm false "${without_glomm[@]}"
fi
[ -z "$network" ] || fuse all/fusion_extended_with_network false "${all_tables[@]}" scp:exp/network/pretrained_plda/speakers.scp
[ -z "$own_scores" ] || fuse all/fusion_extended_with_own false "${all_tables[@]}" "${own_tables[@]}"
wait_all
printf '%s\n' "${fusions[@]}" >exp/fusions
