"""Stages show what they run, remember their options, and leave no results that another run made."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import ROOT, SMALL, read, run_recipe, wait_until
from spkrec import System
from spkrec.io.text import read_map


def test_no_stage_is_a_link():
    assert not [path for path in ROOT.glob("egs/*/*.sh") if path.is_symlink()]


@pytest.mark.parametrize("recipe", ["custom", "demo", "ntimit", "timit", "apollo", "voxceleb", "librispeech"])
def test_a_dry_run_prints_commands_and_writes_nothing(recipe):
    options = ["--features=mfcc"] if recipe == "ntimit" else []
    lines = run_recipe(recipe, "--dry-run", "--work=w", *options).splitlines()
    assert any(line.startswith("steps/train_ubm.sh --config ") for line in lines)
    assert lines[-1].startswith("steps/make_report.sh") and not os.listdir()


def test_pasted_commands_run_and_a_rerun_keeps_logs_and_options(corpus):
    run_recipe("custom", "--corpus", corpus, "--work=w", *SMALL, "--num-ceps=12", "--stop-stage=3")
    log, ubm = Path("w/exp/log/03_train_ubm/mfcc.ubm.mdl.1.log"), Path("w/exp/mfcc/ubm.mdl")
    logged, trained = log.read_text(), ubm.read_bytes()
    assert "2/2 iterations" in logged

    # Another launcher makes the stage run again, though its job has nothing to do.
    said = run_recipe("custom/03_train_ubm.sh", "--work=w", "--cmd=run_local --max-jobs-run 1")
    assert "up to date" not in said and log.read_text() == logged
    assert "num_ceps=12\n" in Path("w/exp/log/settings").read_text()

    from_log = logged.splitlines()[0].removeprefix("# ")
    pasted = subprocess.run(["bash", "-c", from_log], cwd="w", capture_output=True, text=True, check=True)
    assert "2/2 iterations" in pasted.stderr

    ubm.unlink()
    from_stage = run_recipe("custom/03_train_ubm.sh", "--work=w", "--dry-run").splitlines()[-1]
    subprocess.run(
        ["bash", "-c", from_stage.replace(".sh ", ".sh --nj 2 --cmd run_local ")], cwd="w", check=True
    )
    assert ubm.read_bytes() == trained

    said = run_recipe("custom", "--work=w", "--stage=9", "--num-ceps=13", ok=False)
    assert "stage 2 last ran with other options than num_ceps=13" in said
    assert "num_ceps=12\n" in Path("w/exp/log/settings").read_text()
    run_recipe("custom", "--work=w", "--stage=2", "--stop-stage=2", "--num-ceps=13")
    assert "stage 3 last ran with other options" in run_recipe("custom", "--work=w", "--stage=4", ok=False)


def test_a_rerun_deletes_what_it_no_longer_makes(corpus):
    shutil.copytree(corpus, "own")
    options = ("--corpus=own", "--work=w", *SMALL, "--stop-stage=2")
    run_recipe("custom", *options, "--nj=3", "--feature=mfcc,plp")
    Path("w/exp/mfcc/notes.txt").write_text("mine")
    removed = max(Path("own/train").iterdir())
    shutil.rmtree(removed)
    run_recipe("custom", *options, "--nj=1")
    files = [path for name in ("data", "exp") for path in Path("w", name).rglob("*") if path.is_file()]
    assert not [path for path in files if removed.name.encode() in path.read_bytes()]
    assert not Path("w/exp/plp").exists() and Path("w/exp/mfcc/notes.txt").exists()


def test_files_of_one_size_and_time_that_swap_names_are_noticed(corpus):
    shutil.copytree(corpus, "own")
    first, second = (Path(f"own/test/voice00{number}/test0.wav") for number in (1, 2))
    for path in (first, second):
        soundfile.write(path, soundfile.read(path)[0][:20000], 16000)
        os.utime(path, (1e9, 1e9))
    options = ("--corpus=own", "--work=w", *SMALL, "--stop-stage=2")
    run_recipe("custom", *options)
    before = read("scp:w/exp/mfcc/test/feats.scp")
    first.rename("spare"), second.rename(first), Path("spare").rename(second)
    run_recipe("custom", *options)
    assert np.array_equal(
        read("scp:w/exp/mfcc/test/feats.scp")["voice001/test0.wav"], before["voice002/test0.wav"]
    )


def test_the_system_keeps_the_channel_and_the_report_loses_what_it_refuses(corpus):
    shutil.copytree(corpus, "own")
    random = np.random.default_rng(0)
    for path in Path("own").rglob("*.wav"):
        voice = soundfile.read(path)[0]
        soundfile.write(path, np.column_stack([random.normal(0, 0.2, len(voice)), voice]), 16000)
    clip = "own/test/voice001/test0.wav"
    soundfile.write("own/test/voice002/test0.wav", random.normal(0, 0.1, (40000, 2)), 16000)
    run_recipe("custom", "--corpus=own", "--work=w", *SMALL, "--channel=1", "--stop-stage=8")

    assert "the system refuses it: no speech" in read_map("w/exp/mfcc/test/lost")["voice002/test0.wav"]
    lines = [line.split() for line in Path("w/exp/scores.txt").read_text().splitlines()]
    assert {float(score) for _, key, score in lines if key == "voice002/test0.wav"} == {-1e9}
    system = System("w/exp/system")
    system.enroll("voice001", *Path("own/enroll/voice001").iterdir())
    assert system.identify(clip).llr == system.identify(clip, channel=1).llr


def test_killing_a_recipe_ends_its_jobs():
    for name in ("train", "enroll", "test"):
        Path("c", name).mkdir(parents=True)
        keys = [f"{name}{speaker}_{take}" for speaker in "ab" for take in range(4)]
        Path("c", name, "wav.scp").write_text(
            "".join(f"{key} sh -c 'echo $$ >>pids; exec sleep 99' {key} | cat |\n" for key in keys)
        )
        Path("c", name, "utt2spk").write_text("".join(f"{key} {key[-3]}\n" for key in keys))
    command = [ROOT / "egs/custom/run.sh", "--corpus=c", "--work=w", *SMALL, "--sample-rate=16000"]
    recipe = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_until(lambda: Path("pids").exists() and Path("pids").read_text())
    recipe.send_signal(signal.SIGTERM)
    assert recipe.wait(30) != 0

    def states():
        pids = ",".join(Path("pids").read_text().split())
        return subprocess.run(
            ["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True
        ).stdout.split()

    wait_until(lambda: all(state.startswith("Z") for state in states()))


def test_kaldis_launchers_find_their_config_under_work(corpus):
    Path("conf").mkdir()
    Path("conf/slurm.conf").write_text("command sbatch\n")
    run_recipe("custom", "--corpus", corpus, "--work=w", "--stop-stage=1")
    assert Path("w/conf/slurm.conf").read_text() == "command sbatch\n"
