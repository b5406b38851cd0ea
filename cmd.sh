# shellcheck shell=bash
# The launcher that runs every recipe's jobs; a recipe's --cmd overrides it. See docs/clusters.md.
# On a cluster, write "run_slurm --mem 2G" or "run_sge --mem 2G", or name Kaldi's slurm.pl or queue.pl.
export cmd="run_local"
