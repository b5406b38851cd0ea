"""A rerun redoes exactly what it must, and ends with an undisturbed run's scores."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import ROOT, SMALL, needs_scheduler, random_gmm, read_results, run_recipe, write
from spkrec import cli
from spkrec.gmm.mixture import Gmm
from spkrec.gmm.ubm import UbmTrainer
from spkrec.io import records
from spkrec.io.models import load_model

# Hands its words to bash unquoted and replaces JOB everywhere, as Kaldi's launchers do.
KALDI_STYLE_LAUNCHER = """#!/usr/bin/env bash
last=${1#JOB=1:} log=$2
shift 2
line="$*"
for job in $(seq "$last"); do
  env -i "PATH=$PATH" "PYTHONPATH=${PYTHONPATH:-}" \\
    bash -c ". ./path.sh; ${line//JOB/$job}" >"${log//JOB/$job}" 2>&1 || exit
done
"""


def scores(work):
    return Path(work, "exp/scores.txt").read_bytes()


def ubm(work):
    """It depends on all the work of the first three stages, which spares a test the rest."""
    return Path(work, "exp/mfcc/ubm.mdl").read_bytes()


def made_at(work):
    return {path.name: path.stat().st_mtime_ns for path in Path(work, "exp/mfcc").glob("*.mdl")}


def start(corpus, *options):
    command = [ROOT / "egs/custom/run.sh", "--corpus", corpus, "--work", "w", *SMALL, *options]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )


def test_only_what_a_change_affects_is_redone(corpus, finished):
    shutil.copytree(corpus, "own")

    def run(*options, last=8):
        return run_recipe("custom", "--corpus=own", "--work=w", f"--stop-stage={last}", *SMALL, *options)

    run(last=9)
    assert run(last=9).count(": up to date") == 9
    before = made_at("w")
    assert "ivectors.mdl: redoing, because its settings changed: --rank=12 -> --rank=9" in run("--rank", "9")
    assert made_at("w")["ubm.mdl"] == before["ubm.mdl"] and scores("w") != scores(finished)
    os.remove("w/exp/mfcc/train/stats.2.ark")
    assert "stats.2.ark is missing" in run()
    assert scores("w") == scores(finished)
    before = made_at("w")
    soundfile.write("own/test/voice001/test0.wav", soundfile.read("own/test/voice002/test0.wav")[0], 16000)
    assert "test0.wav has changed" in run()
    assert made_at("w") == before and scores("w") != scores(finished)
    shutil.copy("own/test/voice001/test1.wav", "own/test/voice001/new.wav")
    run()
    assert b"voice001/new.wav" in scores("w")


@pytest.mark.slow
def test_kill_9_at_random_moments(corpus, finished):
    chance = random.Random(0)
    for _ in range(8):
        process = start(corpus)
        time.sleep(chance.uniform(0.3, 1.3))
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    run_recipe("custom", "--corpus", corpus, "--work", "w", *SMALL)
    assert scores("w") == scores(finished)
    assert not list(Path("w").rglob("*.partial"))


def test_a_write_that_fails_for_lack_of_room(corpus, finished):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19))

    options = ("--corpus", corpus, "--work", "w", "--stop-stage=3", *SMALL)
    assert "feats.1.ark: File too large" in run_recipe("custom", *options, ok=False, preexec_fn=limit_files)
    run_recipe("custom", *options)
    assert ubm("w") == ubm(finished)


def test_two_runs_in_one_folder_take_turns(corpus, finished):
    runs = [start(corpus, "--stop-stage=3") for _ in range(2)]
    outputs = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert outputs.count("waiting for it") == 1 and outputs.count(": up to date") == 3
    assert ubm("w") == ubm(finished)


def test_em_resumes_from_its_last_iteration_unless_its_data_has_changed(spkrec, capfd, monkeypatch):
    monkeypatch.setattr(records, "_noted", None)
    monkeypatch.setattr(records, "_command", None)
    chance = np.random.default_rng(0)
    write("ark:feats.ark", {"a": random_gmm(4, 2, chance, 1).sample(2000, chance)})
    words = ["train-ubm", "--num-components=4", "--iterations=5", "ark:feats.ark"]
    spkrec(*words, "whole.mdl")

    def interrupted():
        objectives = [1.0, 2.0]

        def objective(*_):
            if not objectives:
                raise KeyboardInterrupt
            return objectives.pop()

        with monkeypatch.context() as patch:
            patch.setattr(UbmTrainer, "objective", objective)
            assert cli.run(["--record=done", *words, "ubm.mdl"]) == 130

    interrupted()
    spkrec("--record=done", *words, "ubm.mdl")
    assert "resuming after iteration 2" in spkrec.log and "1/5" not in spkrec.log
    assert Path("ubm.mdl").read_bytes() == Path("whole.mdl").read_bytes()
    os.remove("ubm.mdl")
    interrupted()
    write("ark:feats.ark", {"a": chance.normal(size=(900, 2))})
    spkrec("--record=done", *words, "ubm.mdl")
    assert "resuming" not in spkrec.log


@pytest.mark.parametrize(
    ("launcher", "jobs"),
    [
        ("run_local", 1),
        ("run_local", 7),
        ("kaldi_style.sh", 2),
        pytest.param("run_slurm --mem 1G", 3, marks=needs_scheduler("slurm")),
    ],
)
@pytest.mark.slow
def test_any_launcher_and_number_of_jobs_give_the_same_system(corpus, finished, launcher, jobs):
    Path("kaldi_style.sh").write_text(KALDI_STYLE_LAUNCHER)
    os.chmod("kaldi_style.sh", 0o755)
    run_recipe("custom", "--corpus", corpus, "--work", "w", *SMALL, "--nj", jobs, "--cmd", launcher)
    own, expected = (load_model(f"{work}/exp/mfcc/ubm.mdl", Gmm) for work in ("w", finished))
    np.testing.assert_allclose(own.means, expected.means, atol=1e-2)
    own, expected = (np.loadtxt(f"{work}/exp/scores.txt", usecols=2) for work in ("w", finished))
    np.testing.assert_allclose(own, expected, atol=1e-2)
    assert read_results("w").keys() == read_results(finished).keys()
