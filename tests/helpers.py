"""Small things that tests share."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

from spkrec.corpora.synthetic import RATE, Voice, speak
from spkrec.gmm.mixture import Gmm
from spkrec.io.table_writer import TableWriter
from spkrec.io.tables import Table

ROOT = Path(__file__).resolve().parent.parent
# Sizes for egs/custom's stages on a tiny corpus.
SMALL = ("--preset", "ivector", "--num-components", "16", "--rank", "12", "--nj", "2")
SENTENCES = ["SA1", "SA2", "SI1", "SI2", "SI3", "SX1", "SX2", "SX3", "SX4", "SX5"]


def read(rspecifier):
    return dict(Table(rspecifier))


def write(wspecifier, arrays):
    with TableWriter(wspecifier) as writer:
        for key, array in arrays.items():
            writer.write(key, np.asarray(array))


def assert_tables_close(actual, expected, atol=0.0, rtol=0.0):
    assert list(actual) == list(expected)
    for key, array in expected.items():
        assert actual[key].shape == array.shape, key
        np.testing.assert_allclose(actual[key], array, atol=atol, rtol=rtol, err_msg=key)


def random_gmm(components, size, random, spread=3.0):
    weights = random.uniform(1, 2, components)
    shape = (components, size)
    return Gmm(weights / weights.sum(), random.normal(0, spread, shape), random.uniform(0.5, 1.5, shape))


def run_recipe(name, *options, ok=True, **extra):
    """Run egs/NAME/run.sh (or egs/NAME, if that is a script), and return all that it printed."""
    script = ROOT / "egs" / (name if name.endswith(".sh") else f"{name}/run.sh")
    done = subprocess.run(
        [script, *map(str, options)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **extra
    )
    assert (done.returncode == 0) == ok, done.stdout
    assert "Traceback" not in done.stdout
    return done.stdout


def needs_scheduler(name):
    """Tests submit jobs only to a scheduler that is named for them, never to one that is merely there."""
    allowed = name in os.environ.get("SPKREC_SCHEDULERS", "").split()
    return pytest.mark.skipif(not allowed, reason=f"SPKREC_SCHEDULERS does not name {name}")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def read_results(work):
    """results.tsv as {(protocol, feature, system, metric): (value, low, high)}."""
    header, *rows = (line.split("\t") for line in Path(work, "exp/results.tsv").read_text().splitlines())
    assert header == ["protocol", "feature", "system", "metric", "value", "low", "high"]
    return {tuple(row[:4]): tuple(map(float, row[4:])) for row in rows}


def write_timit(root, speakers):
    random = np.random.default_rng(0)
    for number in range(speakers):
        folder = Path(root, f"TRAIN/DR1/MAA{number}")
        folder.mkdir(parents=True)
        clips = np.array_split(speak(Voice.draw(random), 15, random), len(SENTENCES))
        for sentence, clip in zip(SENTENCES, clips, strict=True):
            soundfile.write(folder / f"{sentence}.WAV", clip, RATE, format="NIST")
