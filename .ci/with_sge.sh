#!/usr/bin/env bash
# Run a command beside a private one-node Grid Engine. Needs root, and Debian's gridengine-{master,exec,client}.
set -euo pipefail
export SGE_ROOT SGE_CELL=default SGE_QMASTER_PORT=16444 SGE_EXECD_PORT=16445
SGE_ROOT=$(mktemp -d)
pids=()
trap 'kill -9 "${pids[@]}" 2>/dev/null; rm -rf "$SGE_ROOT"' EXIT
chmod 755 "$SGE_ROOT"
common=$SGE_ROOT/default/common
mkdir -p "$common" "$SGE_ROOT"/{db,qmaster/job_scripts,execd}
ln -s /var/lib/gridengine/{bin,lib,util,utilbin} "$SGE_ROOT"
echo localhost >"$common/act_qmaster"
echo "localhost $(hostname)" >"$common/host_aliases"
sed "s|^admin_user.*|admin_user none|; s|/var/spool/gridengine/spooldb|$SGE_ROOT/db|; s|/var/spool/gridengine|$SGE_ROOT|" \
  /usr/share/gridengine/default-bootstrap >"$common/bootstrap"
sed "s|^\(min_[ug]id\).*|\1 0|; s|/var/spool/gridengine|$SGE_ROOT|; s|^login_shells.*|login_shells none|" \
  /usr/share/gridengine/default-configuration >"$SGE_ROOT/global"
programs=/usr/lib/gridengine
$programs/spoolinit berkeleydb libspoolb "$SGE_ROOT/db" init
$programs/spooldefaults configuration "$SGE_ROOT/global"
$programs/spooldefaults complexes /usr/share/gridengine/util/resources/centry
$programs/spooldefaults usersets /usr/share/gridengine/util/resources/usersets
$programs/spooldefaults managers root

wait_for() {
  for _ in $(seq 60); do
    if "$@" >/dev/null 2>&1; then return; fi
    sleep 1
  done
  tail "$SGE_ROOT"/*.log >&2
  exit 1
}
SGE_ND=1 $programs/sge_qmaster >"$SGE_ROOT/qmaster.log" 2>&1 &
pids+=($!)
wait_for qconf -as localhost
qconf -ssconf | sed 's/^\(flush_[a-z]*_sec\).*/\1 1/; s/^schedule_interval.*/schedule_interval 0:0:1/' >"$SGE_ROOT/scheduler"
qconf -Msconf "$SGE_ROOT/scheduler" >/dev/null
qconf -sq | sed 's/^qname.*/qname all.q/; s/^hostlist.*/hostlist localhost/; s/^slots.*/slots 4/; s/^pe_list.*/pe_list NONE/
  s/^load_thresholds.*/load_thresholds NONE/' >"$SGE_ROOT/queue"
qconf -Aq "$SGE_ROOT/queue" >/dev/null
SGE_ND=1 $programs/sge_execd >"$SGE_ROOT/execd.log" 2>&1 &
pids+=($!)
disown -a
is_ready() { qselect && ! qselect -qs u; }
wait_for is_ready
"$@"
