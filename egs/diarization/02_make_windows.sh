#!/usr/bin/env bash
# Overlapping windows of the speech, in the form of Kaldi's segments.
. "$(dirname "$0")/../../utils/stage.sh"

steps/make_windows.sh "--channel=$channel" ${segments:+"--segments=$(from_caller "$segments")"} data/audio exp/windows/segments
