"""Plain short-time spectra, for features that take neither Kaldi's nor HTK's steps within a frame."""

from collections.abc import Iterator

import numpy as np

from spkrec.numerics.arrays import Array, short_rows, spans

_BLOCK_SAMPLES = 1 << 18


def short_time_spectra(frames: Array, window: Array, size: int, *, remove_mean: bool) -> Iterator[Array]:
    """Blocks of complex spectra (frames, size/2 + 1), from float32 frames."""
    length = len(window)
    # NumPy keeps to its fast float32 FFT only when it has a scale to apply, so the window undoes one.
    scaled = (size * window).astype(np.float32)
    for block in spans(len(frames), max(4, _BLOCK_SAMPLES // size)):
        rows = frames[block]
        padded = np.empty((len(rows), size), np.float32)
        padded[:, length:] = 0
        with short_rows():
            if remove_mean:
                rows = rows - np.vecdot(rows, np.ones(length, np.float32))[:, None] / length
            np.multiply(rows, scaled, out=padded[:, :length])
        yield np.fft.rfft(padded, norm="forward")


def power(spectra: Array, *, overwrite: bool = False) -> Array:
    parts = spectra.view(np.float32)
    squares = np.square(parts, out=parts if overwrite else None).ravel()
    powers: Array = (squares[::2] + squares[1::2]).reshape(spectra.shape)
    return powers
