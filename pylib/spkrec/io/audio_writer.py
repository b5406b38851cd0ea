"""Samples to WAV files."""

import wave

import numpy as np

from spkrec.errors import require
from spkrec.features.pieces import PIECE_SAMPLES, Samples
from spkrec.io.files import replacing
from spkrec.numerics.arrays import spans

_LOUDEST = 32767
_MOST_SAMPLES = (2**32 - 44) // 2


def write_wav(path: str, samples: Samples, rate: int) -> None:
    """One channel of samples on the 16-bit scale. If any would clip, all are scaled down."""
    require(len(samples) <= _MOST_SAMPLES, f"{path}: the audio is too long for WAV's 4 GiB at {rate} Hz")
    parts = list(spans(len(samples), PIECE_SAMPLES))
    peak = float(_LOUDEST)
    for part in parts:
        block = samples[part]
        peak = max(peak, float(block.max()), -float(block.min()))
    with replacing(path) as stream, wave.open(stream, "wb") as sound:
        sound.setparams((1, 2, rate, len(samples), "NONE", ""))
        for part in parts:
            sound.writeframesraw(np.rint(samples[part] * (_LOUDEST / peak)).astype(np.int16).tobytes())
