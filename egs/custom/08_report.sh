#!/usr/bin/env bash
# exp/results.tsv and exp/report.html.
. "$(dirname "$0")/../../local/custom_systems.sh"

speakers=() trials=() files=()
for system in "${system_list[@]}"; do
  speakers+=("$feature/$system=scp:$exp/$system/speakers.scp") trials+=("$feature/$system=$exp/$system/scores.txt")
done
read -ra measured <<<"$protocols"
for protocol in "${measured[@]}"; do files+=("exp/measured/$protocol.json"); done

measure() {
  local out=exp/measured/$1.json
  case $1 in
  all)
    launch "$out" 1 measure-identification "--lost=$exp/test/lost" data/{"$enroll_set",test}/utt2spk "$out" \
      "${speakers[@]}"
    ;;
  trials) launch "$out" 1 measure-verification data/trials data/test/utt2spk "$out" "${trials[@]}" ;;
  esac
}
side_by_side measure "${measured[@]}"
make_report.sh "--title=${report_title:-Speaker recognition}" ${report_note:+"--note=$report_note"} \
  "--lost=$exp"/{train,"$enroll_set",test}/lost "${files[@]}"
