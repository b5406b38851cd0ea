#!/usr/bin/env bash
# exp/results.tsv and exp/report.html.
. "$(dirname "$0")/../../utils/stage.sh"

speakers=() trials=()
for system in mfcc/ivector_plda mfcc/ivector_cosine; do
  speakers+=("$system=scp:exp/$system/speakers.scp") trials+=("$system=exp/$system/scores.txt")
done

measure() {
  local out=exp/measured/$1.json
  case $1 in
  all) launch "$out" 1 measure-identification --lost=exp/mfcc/test/lost data/{"$enroll_set",test}/utt2spk "$out" "${speakers[@]}" ;;
  trials) launch "$out" 1 measure-verification data/trials data/test/utt2spk "$out" "${trials[@]}" ;;
  esac
}
read -ra measured <<<"$protocols"
side_by_side measure "${measured[@]}"
files=()
for protocol in "${measured[@]}"; do files+=("exp/measured/$protocol.json"); done
make_report.sh "--title=${report_title:-Speaker recognition${corpus:+ on ${corpus##*/}}}" ${report_note:+"--note=$report_note"} \
  --lost=exp/mfcc/{train,"$enroll_set",test}/lost "${files[@]}"
