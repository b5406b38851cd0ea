"""The launcher contract, on this machine and on each scheduler that answers."""

import errno
import fcntl
import os
import signal
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT, needs_scheduler, wait_until
from spkrec import cli
from spkrec.pipeline.launchers import scheduler

SCHEDULERS = [pytest.param(name, marks=needs_scheduler(name)) for name in ("slurm", "sge")]
EVERYWHERE = ["local", *SCHEDULERS]


def start(place, *words):
    def listen():
        """Tests that run in the background would pass on their deafness."""
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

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
def test_a_cancelled_or_vanished_task_fails_despite_an_old_log(capfd, monkeypatch, place, ending):
    monkeypatch.setattr(scheduler, "_GRACE_SECONDS", 1)
    Path("x.log").write_text("# Ended (code 0) at some earlier time\n")
    cancel = "scancel $SLURM_JOB_ID" if place == "slurm" else "qdel $JOB_ID"
    command = f"{cancel}; sleep 60" if ending == "cancel" else "kill -9 $PPID"
    assert cli.run(["run-jobs", place, "--", "x.log", "bash", "-c", command]) == 1
    assert "1 of 1 jobs failed" in capfd.readouterr().err


def state_of_job():
    state = ["ps", "-o", "stat=", "-p", Path("pid").read_text().strip()]
    return subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1].replace("Z", "")


def start_pipeline(place, opening=""):
    script = f"{opening} echo $$ > pid.new; mv pid.new pid; exec sleep 90"
    process = start(place, "x.log", "bash", "-c", script, "|", "cat")
    wait_until(Path("pid").exists)
    return process


@pytest.mark.parametrize("place", EVERYWHERE)
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_ends_the_jobs_whole_pipelines(place, interrupt):
    process = start_pipeline(place)
    process.send_signal(interrupt)
    assert process.wait(30) == 128 + interrupt
    wait_until(lambda: not state_of_job())


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_local_job_pauses_with_its_launcher_and_cannot_outlive_it(ending):
    process = start_pipeline("local", "trap '' TERM;")
    process.send_signal(signal.SIGTSTP)
    os.waitpid(process.pid, os.WUNTRACED)
    wait_until(lambda: state_of_job() == "T")
    process.send_signal(signal.SIGCONT)
    wait_until(lambda: state_of_job() != "T")
    process.send_signal(ending)
    process.wait(30)
    wait_until(lambda: not state_of_job())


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
        ("JOB=1:12 --mem 1G JOB=1:2 JOB.log true", "give one range"),
        ("JOB=1:2 TASK=1 JOB.log true", "give one range"),
        ("JOB.log JOB=1:2 true", "goes before the log"),
        ("JOB=1: JOB.log true", "written as JOB=1:8"),
        ("--mem", "needs a value"),
        ("x.log", "usage"),
    ],
)
def test_bad_requests(words, cause):
    status, message = launch("local", *words.split())
    assert status == 1 and cause in message


def test_a_log_s_first_line_can_be_pasted():
    assert launch("local", "x.log", "printf", "%s", "it's\ntwo $lines", ">", "out")[0] == 0
    Path("out").unlink()
    subprocess.run(["bash", "-c", Path("x.log").read_text().splitlines()[0].removeprefix("# ")], check=True)
    assert Path("out").read_text() == "it's\ntwo $lines"


def test_each_gpu_gets_one_job_at_a_time(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    turn = "gpu=$CUDA_VISIBLE_DEVICES; mkdir $gpu && echo $gpu >>used && sleep 0.1 && rmdir $gpu"
    assert launch("local", "--gpu", "1", "JOB=1:4", "JOB.log", "bash", "-c", turn) == (0, "")
    assert set(Path("used").read_text().split()) == {"3", "5"}


def test_a_file_system_without_locks_only_warns(spkrec, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", refuse)
    Path(".running.partial").touch()
    spkrec("lock-work", "--clean=.")
    assert "no locks" in spkrec.log and Path(".running.partial").exists()
