#!/usr/bin/env bash
# Each recording's speakers and their turns, in exp/turns/all.rttm.
. "$(dirname "$0")/../../utils/stage.sh"

read -ra more <<<"$turn_options"
steps/make_turns.sh ${num_speakers:+"--num-speakers=$num_speakers"} \
  ${reco2num_spk:+"--reco2num-spk=$(from_caller "$reco2num_spk")"} "${more[@]}" \
  exp/windows/segments exp/embeddings/embeddings.scp exp/turns/all.rttm
