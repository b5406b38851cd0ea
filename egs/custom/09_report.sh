#!/usr/bin/env bash
# exp/results.tsv and exp/report.html.
. "$(dirname "$0")/../../local/custom_systems.sh"

speakers=(${final:+"$final=scp:exp/speakers.scp"}) trials=(${final:+"$final=exp/scores.txt"})
for branch in "${branches[@]}"; do
  speakers+=("$branch=scp:exp/$branch/speakers.scp") trials+=("$branch=exp/$branch/scores.txt")
done

options=("--title=${report_title:-Speaker recognition}" ${report_note:+"--note=$report_note"}) lost=()
for name in "${features[@]}"; do
  [ -z "$embeddings" ] || break
  lost+=("--lost=exp/$name/test/lost")
  for set in train calibration enroll test; do options+=("--lost=exp/$name/$(tables_of "$set")/lost"); done
done
for notes in data/notes ${final:+data/calibration/notes} "exp/${features[0]}/sizes.notes"; do
  [ ! -f "$notes" ] || options+=("--notes=$notes")
done

measure() {
  local out=exp/measured/$1.json
  case $1 in
  all)
    launch "$out" 1 measure-identification ${final:+"--calibrated=${final#*/}"} ${lost[@]+"${lost[@]}"} data/{"$enroll_set",test}/utt2spk "$out" "${speakers[@]}"
    ;;
  trials)
    launch "$out" 1 measure-verification ${final:+"--calibrated=${final#*/}"} data/trials data/test/utt2spk "$out" "${trials[@]}"
    ;;
  esac
}
read -ra measured <<<"$protocols"
side_by_side measure "${measured[@]}"
measured=("${measured[@]/#/exp/measured/}")
make_report.sh "${options[@]}" "${measured[@]/%/.json}"
