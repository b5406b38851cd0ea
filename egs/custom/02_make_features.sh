#!/usr/bin/env bash
# data/{train_extractor,rest,final,calibration}, and then features with deltas, of the frames that hold speech.
. "$(dirname "$0")/../../local/custom_systems.sh"
. "$SPKREC_ROOT/local/custom_front_ends.sh"

prepare() {
  case $1 in
  plan)
    here data/train_extractor prepare-training "--hold-out-mode=$($fuse && echo all-models || echo back-ends)" "--max-utterances=$max_utterances" \
      "--calibration-speakers=$calibration_speakers" "--seed=$seed" "--enrolled=data/$enroll_set/utt2spk" data/train data
    ;;
  rate) [ "$sample_rate$embeddings" != auto ] || here data/rate choose-rate data/train/wav.scp data/rate ;;
  esac
}
[ -d data/train ] || die "$PWD/data/train is missing; run the earlier stages first"
side_by_side prepare plan rate
[ -z "$embeddings" ] || exit 0
[ "$sample_rate" != auto ] || sample_rate=$(<data/rate)
case $sample_rate in '' | 0* | *[!0-9]*) die "--sample-rate is auto or a whole number of Hz, not '$sample_rate'" ;; esac

# The front end's options go in a file, since the trained system needs them too.
describe_front_end() {
  local more settings
  front_end "$feature" "$sample_rate" "$num_ceps"
  read -ra more <<<"$feature_options"
  mkdir -p "$exp"
  update_file "$exp/front_end.conf" "$(printf '%s\n' "${settings[@]}" ${more[@]+"${more[@]}"})"
}

make_features() {
  local settings=("--config=$exp/front_end.conf" "--channel=$channel" "--subsample=$(subsample_of "$1")")
  case $1 in train | augmented) settings+=("--compress=$compress") ;; esac
  [ "$1" != augmented ] || settings+=("--augment=$augment" --eq-decibels=6 --min-snr=12 --max-snr=35 "--seed=$seed")
  make_features.sh "$(data_of "$1")" "$exp/$1" "${settings[@]}"
}

make_sets() {
  describe_front_end
  for_each_set make_features
}
for_each_feature make_sets
