#!/usr/bin/env bash
# Usage: make_features.sh DATA OUT [compute-features options]
# Writes OUT/feats.scp, and OUT/lost with each utterance that gave none. Reads max_lost and skip_unreadable
# from the environment.
. "$(dirname "$0")/../utils/jobs.sh"
needs 2 "$@"
data=$1 out=$2 kind=scp
shift 2

[ ! -f "$data/segments" ] || set -- "--segments=$data/segments" "$@"
[ "${skip_unreadable:-false}" = false ] || kind=scp,p
jobs=$(count_jobs "$data/wav.scp")
launch "$out/feats" "$jobs" compute-features "--shard=JOB/$jobs" "--lost=$out/lost.JOB" "$@" \
  "$kind:$data/wav.scp" "ark,scp:$out/feats.JOB.ark,$out/feats.JOB.scp"
here "$out/feats.scp" gather-features "--jobs=$jobs" "--max-lost=${max_lost:-0.1}" "$out"
