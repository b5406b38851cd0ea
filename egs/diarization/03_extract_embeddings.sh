#!/usr/bin/env bash
# An embedding of each window.
. "$(dirname "$0")/../../utils/stage.sh"

[ "$network" = campplus ] || network=$(from_caller "$network")
steps/extract_embeddings.sh "--network=$network" "--channel=$channel" --vad=false --segments=exp/windows/segments \
  data/audio exp/embeddings/embeddings.scp
