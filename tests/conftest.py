"""Fixtures. Tests that need outside material skip unless these are set:

SPKREC_SHARED  a folder with formats/ (HTK and SPHERE samples) and peers/
SPKREC_KALDI   a Kaldi installation, whose bin/ holds its programs
SPKREC_NETWORKS  a folder with the real campplus.onnx and silero_vad.onnx
SPKREC_SCHEDULERS  "slurm", "sge" or both: schedulers that tests may submit jobs to
"""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, settings

from spkrec import cli
from spkrec.corpora.synthetic import RATE, Voice, speak

# Before any test imports these libraries itself.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def shared():
    return _folder("SPKREC_SHARED")


@pytest.fixture(scope="session")
def kaldi():
    """Run a shell line with Kaldi's programs on PATH, and return its output."""
    environment = os.environ | {"PATH": f"{os.environ['PATH']}:{_folder('SPKREC_KALDI') / 'bin'}"}

    def run(line):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def networks():
    return _folder("SPKREC_NETWORKS")


@pytest.fixture
def tiny(tmp_path_factory, monkeypatch):
    """SPKREC_NETWORKS names a folder of tiny networks, which this gives."""
    from tiny_networks import write_networks

    folder = write_networks(tmp_path_factory.mktemp("networks"))
    monkeypatch.setenv("SPKREC_NETWORKS", str(folder))
    return folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Tools:
    """Runs `spkrec` in this process. Calling it expects success; `fails` expects a one-line error."""

    def __init__(self, capture):
        self._capture = capture
        self.log = ""

    def _run(self, words):
        self._capture.readouterr()
        status = cli.run([str(word) for word in words])
        output, self.log = self._capture.readouterr()
        return status, output

    def __call__(self, *words):
        status, output = self._run(words)
        assert status == 0, self.log
        return output

    def fails(self, *words):
        status, _ = self._run(words)
        assert status == 1, self.log
        assert self.log.count(": error: ") == 1
        return self.log.splitlines()[-1]


@pytest.fixture
def spkrec(capfd):
    return Tools(capfd)


@pytest.fixture(scope="session")
def speech():
    """Seven seconds of a synthetic voice at 16 kHz, as int16."""
    random = np.random.default_rng(0)
    return (speak(Voice.draw(random), 7, random) * 32767).astype(np.int16)


@pytest.fixture
def wav_scp(speech):
    """wav.scp in the test's folder: `long` lasts seven seconds and `short` one."""
    soundfile.write("long.wav", speech, RATE)
    soundfile.write("short.wav", speech[:RATE], RATE)
    Path("wav.scp").write_text("long long.wav\nshort short.wav\n")
    return "scp:wav.scp"
