# shellcheck shell=bash
# A recipe's work folder: where it may be, and what it holds beside data/ and exp/.

# An absolute path with no links in it, whether or not it exists yet.
physical_path() {
  if [ -d "$1" ]; then
    (cd "$1" && pwd -P)
  else
    case ${1##*/} in
    ..) dirname "$(physical_path "$(dirname -- "$1")")" ;;
    *) printf '%s/%s\n' "$(physical_path "$(dirname -- "$1")")" "$(basename -- "$1")" ;;
    esac
  fi
}

is_inside() { case $1/ in "${2%/}"/*) ;; *) return 1 ;; esac }

check_folders() {
  local name
  for name in data exp; do
    if [ -n "$corpus" ] && { is_inside "$work/$name" "$corpus" || is_inside "$corpus" "$work/$name"; }; then
      die "the corpus is never written to, but it overlaps $work/$name; choose another --work"
    fi
    if [ ! -e "$work/.spkrec-work" ] && [ -n "$(ls -A "$work/$name" 2>/dev/null)" ]; then
      die "$work/$name holds files that no recipe wrote; choose another --work"
    fi
  done
}

# As in Kaldi, commands name steps/ from the folder that they run in. Stages do without the link if they must.
link_steps() {
  [ ! steps -ef "$root/steps" ] || return 0
  if [ -L steps ] && { [ ! -e steps ] || [ -f steps/../utils/step.sh ]; }; then
    rm steps # it leads to a copy of spkrec that has moved, or to another
  fi
  [ -e steps ] || ln -s "$root/steps" steps 2>/dev/null || true
}

# Kaldi's cluster launchers source path.sh before each job, and read conf/ from the current folder.
serve_kaldi_launchers() {
  local name folder
  [ -e path.sh ] || echo "export OMP_NUM_THREADS=1 PYTHONUTF8=1" >path.sh
  for name in conf/slurm.conf conf/queue.conf; do
    for folder in "$SPKREC_CALLER" "$recipe" "$root"; do
      if [ ! -e "$name" ] && [ -f "$folder/$name" ]; then
        mkdir -p conf
        ln -sf "$folder/$name" "$name"
      fi
    done
  done
}

enter_work_folder() {
  mkdir -p "$work" || die "--work $work: cannot be made"
  cd "$work" || exit
  exec 9>>.spkrec-work
  spkrec lock-work --clean=data --clean=exp
  mkdir -p exp/log
  link_steps
  serve_kaldi_launchers
}

# A folder that looks like the work folder to a dry run, and takes what little that writes.
enter_stand_in() {
  stand_in=$(mktemp -d)
  trap 'rm -rf "$stand_in"' EXIT
  cd "$stand_in" || exit
  mkdir -p exp/log
  link_steps
  [ ! -d "$work/data" ] || ln -s "$work/data" data
  export SPKREC_DRY_RUN=true
}
