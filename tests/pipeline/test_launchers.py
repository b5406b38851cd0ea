"""The launcher contract, on this machine and on each scheduler that answers."""

import os
import re
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest

from helpers import ROOT, needs_scheduler, wait_until
from spkrec.errors import SpkrecError
from spkrec.pipeline.launchers.scheduler_config import submission_words

SCHEDULERS = [pytest.param(name, marks=needs_scheduler(name)) for name in ("slurm", "sge")]
EVERYWHERE = ["local", *SCHEDULERS]


def start(place, *words):
    # Tests that run in the background would pass on their deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [ROOT / f"utils/run_{place}", *words]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listen)


def launch(place, *words):
    process = start(place, *words)
    message = process.communicate(timeout=100)[1]
    assert "Traceback" not in message
    return process.returncode, message


@pytest.mark.parametrize("place", EVERYWHERE)
def test_words_stay_words_and_job_is_replaced_only_as_a_word(place, tmp_path, monkeypatch):
    Path("a folder é").mkdir()
    monkeypatch.chdir("a folder é")
    words = ["printf", "%s\\n", "x.JOB.y", "JOBS_JOB", "it's $(touch oops) *", "|", "cat", ">", "out JOB"]
    assert launch(place, "--mem", "100M", "JOB=2:3", "--max-jobs-run=2", "log/JOB.log", *words) == (0, "")
    assert Path("out 3").read_text() == "x.3.y\nJOBS_JOB\nit's $(touch oops) *\n"
    lines = Path("log/2.log").read_text().splitlines()
    assert lines[0].startswith("# printf") and lines[1].startswith("# Started at")
    assert lines[-1].startswith("# Ended (code 0)") and "elapsed time" in lines[-1]
    assert not Path("oops").exists()


@pytest.mark.parametrize("place", EVERYWHERE)
def test_a_failure_early_in_a_pipeline_fails_and_its_log_is_shown(place):
    status, message = launch(
        place, "JOB=1:2", "JOB.log", "bash", "-c", "echo cause JOB >&2; test JOB = 1", "|", "cat"
    )
    assert status == 1 and "cause 2" in message and "1 of 2 jobs failed" in message and "2.log" in message


@pytest.mark.parametrize("place", EVERYWHERE)
def test_a_killed_command_fails(place):
    status, message = launch(place, "x.log", "bash", "-c", "kill -9 $$")
    assert status == 1 and "code 137" in message


@pytest.mark.parametrize("place", SCHEDULERS)
@pytest.mark.parametrize("ending", ["cancel", "vanish"])
def test_a_cancelled_or_vanished_task_fails_despite_an_old_log(place, ending):
    Path("x.log").write_text("# Ended (code 0) at some earlier time\n")
    cancel = "scancel $SLURM_JOB_ID" if place == "slurm" else "qdel $JOB_ID"
    command = f"{cancel}; sleep 60" if ending == "cancel" else "kill -9 $PPID"
    status, message = launch(place, "x.log", "bash", "-c", command)
    assert status == 1 and "1 of 1 jobs failed" in message


@pytest.mark.parametrize("place", EVERYWHERE)
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_jobs(place, interrupt):
    process = start(place, "x.log", "bash", "-c", "echo $$ > pid.new; mv pid.new pid; exec sleep 90")
    wait_until(Path("pid").exists)
    process.send_signal(interrupt)
    assert process.wait(30) == 128 + interrupt
    state = ["ps", "-o", "stat=", "-p", Path("pid").read_text().strip()]
    wait_until(lambda: subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z"))


@pytest.mark.parametrize("place", SCHEDULERS)
def test_the_job_of_a_killed_launcher_cannot_stand_in_for_the_next(place):
    process = start(place, "x.log", "bash", "-c", "touch started; sleep 8; echo old > out")
    wait_until(Path("started").exists)
    process.kill()
    process.communicate()
    assert launch(place, "x.log", "bash", "-c", "echo new > out; sleep 8")[0] == 0
    assert Path("out").read_text() == "new\n"


def test_jobs_get_only_their_threads_and_their_turn():
    turn = "mkdir busy && echo $OPENBLAS_NUM_THREADS > JOB.out && sleep 0.1 && rmdir busy"
    assert (
        launch(
            "local", "--num-threads", "3", "--max-jobs-run", "1", "JOB=1:3", "JOB.log", "bash", "-c", turn
        )[0]
        == 0
    )
    assert Path("3.out").read_text() == "3\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("JOB=1:2 x.log true", "needs the word JOB"),
        ("JOB=3:1 JOB.log true", "counts up"),
        ("--mem", "needs a value"),
        ("x.log", "usage"),
    ],
)
def test_bad_requests(words, cause):
    status, message = launch("local", *words.split())
    assert status == 1 and cause in message


def test_a_kaldi_scheduler_config():
    lines = [
        "command qsub -v PATH -l 'a b'",
        "option mem=* -l ram=$0 # per job",
        "option mem=0",
        "default gpu=0",
        "option gpu=0 -q all.q",
    ]

    def words(**options):
        return submission_words(enumerate(lines, 1), "queue.conf", options)

    assert words(mem="2G") == ["qsub", "-v", "PATH", "-l", "a b", "-q", "all.q", "-l", "ram=2G"]
    assert words(mem="0") == words()
    with pytest.raises(SpkrecError, match=r"queue\.conf has no rule for --gpu 1"):
        words(gpu="1")


def test_the_qsub_call(monkeypatch):
    """Against a stand-in that records its arguments and runs the tasks, for machines with no Grid Engine."""
    Path("qsub").write_text(
        '#!/bin/bash\necho "$@" > arguments\n'
        'for i in 1 2; do SGE_TASK_ID=$i bash "${!#}"; done\necho 7.1-2:1\n'
    )
    os.chmod("qsub", 0o755)
    monkeypatch.setenv("PATH", f"{os.getcwd()}:{os.environ['PATH']}")
    assert (
        launch(
            "sge",
            "--mem",
            "2G",
            "--num-threads",
            "2",
            "--max-jobs-run",
            "1",
            "JOB=4:5",
            "JOB.log",
            "touch",
            "JOB.out",
        )[0]
        == 0
    )
    assert re.fullmatch(
        r"-V -l mem_free=2G -pe smp 2 -terse -cwd -S /bin/bash "
        r"-N spkrec\S+ -j y -o q/4.out -t 1-2 -tc 1 q/4.sh",
        Path("arguments").read_text().strip(),
    )
    assert Path("5.out").exists()
