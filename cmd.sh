# shellcheck shell=bash
# The launcher that runs every recipe's jobs. A recipe's --cmd overrides it.
export cmd="run_local"
