"""Samples to WAV files."""

import wave

import numpy as np

from spkrec.io.files import replacing
from spkrec.numerics.arrays import Array

_LOUDEST = 32767


def write_wav(path: str, samples: Array, rate: int) -> None:
    """One channel of samples on the 16-bit scale. If any would clip, all are scaled down."""
    peak = max(float(samples.max(initial=_LOUDEST)), -float(samples.min(initial=0)))
    with replacing(path) as stream, wave.open(stream, "wb") as sound:
        sound.setparams((1, 2, rate, len(samples), "NONE", ""))
        sound.writeframes(np.rint(samples * (_LOUDEST / peak)).astype(np.int16).tobytes())
