"""Media files for tests: written by PyAV, which is always there, or by the ffmpeg program."""

import shutil
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the ffmpeg program is not installed")


def encode(path, samples, rate, codec="aac", **options):
    """`samples` are of one channel, from -1 to 1."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
        frame.rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))


def ffmpeg(line, folder="."):
    words = ["ffmpeg", "-nostdin", "-v", "error", "-y", *line.split()]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
