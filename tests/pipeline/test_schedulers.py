"""What the launchers say to a scheduler, against stand-ins that behave as large clusters do."""

import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spkrec.errors import SpkrecError
from spkrec.pipeline.launchers import scheduler
from spkrec.pipeline.launchers.scheduler_config import parse_config

TASKS = 'tasks=$(grep -oE -- "(--array=|-t )1-[0-9]+" <<<"$*"); tasks=${tasks##*-}'
# As with --export=PATH, the tasks start with an empty environment.
RUN = 'for i in $(seq $tasks); do env -i SLURM_ARRAY_TASK_ID=$i SGE_TASK_ID=$i bash "${!#}"; done'


@pytest.fixture
def program(monkeypatch):
    """Makes a program that notes each call in NAME.calls. No real scheduler is reached."""

    def make(name, script=""):
        Path("bin", name).write_text(f'#!/bin/bash\necho "$@" >>{name}.calls\n{TASKS}\n{script}\n')
        Path("bin", name).chmod(0o755)

    os.mkdir("bin")
    monkeypatch.setenv("PATH", f"{os.path.abspath('bin')}:{os.environ['PATH']}")
    monkeypatch.setattr(scheduler, "_BACK_OFF", (0.01,) * 6)
    monkeypatch.setattr(scheduler, "_SECONDS_BETWEEN_QUERIES", (0, 0))
    for name in ("sbatch", "squeue", "scancel", "qsub", "qstat", "qdel"):
        make(name)
    return make


def calls(name):
    return Path(f"{name}.calls").read_text().splitlines()


def words(lines, **options):
    line = parse_config(enumerate(lines, 1), "queue.conf").submission(options)
    return subprocess.check_output(["bash", "-c", f"printf '%s\\0' {line}"]).decode().split("\0")[:-1]


def test_a_config_is_expanded_as_kaldi_does(monkeypatch):
    monkeypatch.setenv("GROUP", "speech")
    lines = [
        "command qsub -P $GROUP -l 'a #b' -l arch=*64*",
        "option mem=* -l ram=$0,$(echo free)=$0 # per job",
        "option mem=0",
        "default gpu=0",
        "option gpu=0 -q all.q",
    ]
    start = ["qsub", "-P", "speech", "-l", "a #b", "-l", "arch=*64*", "-q", "all.q"]
    assert words(lines, mem="2G") == [*start, "-l", "ram=2G,free=2G"]
    assert words(lines, mem="0") == start
    with pytest.raises(SpkrecError, match=r"queue\.conf has no rule for --gpu 1"):
        words(lines, gpu="1")


@given(st.text("a $0'\"\\*#()`", max_size=6))
def test_an_option_s_value_stays_text(value):
    lines = ["command qsub", "option note=* x$0 'y $0' \"z $0\""]
    assert words(lines, note=value) == ["qsub", f"x{value}", f"y {value}", f"z {value}"]


@pytest.mark.parametrize(
    ("place", "submit", "expected"),
    [
        ("sge", "qsub", ["-V -l mem_free=2G -l ram=1G -q a.q -pe smp 2 -terse", "-t 1-2 -tc 1 q/4.sh"]),
        (
            "slurm",
            "sbatch",
            ["--mem=2G --cpus-per-task=2 -l ram=1G -q a.q --parsable", "--array=1-2%1 q/4.sh"],
        ),
    ],
)
def test_options_and_the_environment_are_passed_on(spkrec, program, monkeypatch, place, submit, expected):
    program(submit, f"{RUN}; echo {'7.1-2:1' if place == 'sge' else 7}")
    monkeypatch.setenv("SPKREC_NOTE", "it's here")
    options = "--mem 2G -l ram=1G -pe smp 2 JOB=4:5 -tc 1 -q a.q JOB.log"
    spkrec(
        "run-jobs", place, "--", *options.split(), "sh", "-c", "echo $OMP_NUM_THREADS $SPKREC_NOTE >JOB.out"
    )
    assert all(part in calls(submit)[0] for part in expected)
    assert Path("5.out").read_text() == "2 it's here\n"


def test_an_array_over_the_limit_is_split(spkrec, program):
    program(
        "sbatch", f"((tasks < 3)) || {{ echo Invalid job array specification >&2; exit 1; }}; {RUN}; echo 7"
    )
    spkrec("run-jobs", "slurm", "--", "JOB=3:7", "JOB.log", "echo", "JOB", ">>", "ran")
    assert Path("ran").read_text().split() == list("34567")


@pytest.mark.parametrize(("reason", "tries"), [("Socket timed out", 6), ("invalid partition", 4)])
def test_a_refused_submission_is_tried_again_for_longer_if_slurm_is_busy(spkrec, program, reason, tries):
    program("sbatch", f"(($(wc -l <sbatch.calls) > 5)) || {{ echo {reason} >&2; exit 1; }}; {RUN}; echo 7")
    (spkrec if tries == 6 else spkrec.fails)("run-jobs", "slurm", "--", "x.log", "true")
    assert len(calls("sbatch")) == tries and reason in spkrec.log.splitlines()[-1]


def test_a_job_is_followed_on_its_cluster_whatever_the_user_s_filters(spkrec, program, monkeypatch):
    monkeypatch.setenv("SQUEUE_STATES", "RUNNING")
    monkeypatch.setattr(scheduler, "_GRACE_SECONDS", 0.01)
    program("sbatch", "echo '7;far'")
    program(
        "squeue", 'echo CLUSTER: far; [ -n "$SQUEUE_STATES" ] || (($(wc -l <squeue.calls) > 2)) || echo 7_1'
    )
    assert "never started" in spkrec.fails("run-jobs", "slurm", "--", "x.log", "true")
    assert calls("squeue") == ["--clusters=far --noheader --format=%i --jobs=7"] * 3
    Path("q/x.queued").write_text("7;far")
    spkrec.fails("run-jobs", "slurm", "--", "x.log", "true")
    assert calls("scancel")[0].startswith("--clusters=far")


def test_a_log_that_nfs_shows_late_is_waited_for(spkrec, program, monkeypatch):
    """Even where the site's epilogue has written to the job's output."""
    now = [0.0]

    def sleep(seconds):
        now[0] += seconds
        if now[0] > 70:
            Path("x.log").write_text("# Ended (code 0) at last\n")

    monkeypatch.setattr(scheduler, "time", type("Clock", (), {"sleep": sleep, "monotonic": lambda: now[0]}))
    program("sbatch", "echo Job used 1 core-second >q/x.out; echo 7")
    spkrec("run-jobs", "slurm", "--", "x.log", "true")
    assert len(calls("squeue")) == 1
