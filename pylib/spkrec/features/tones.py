"""Cutting beeps and other steady tones out of audio. To an energy detector they are the loudest speech."""

import numpy as np

from spkrec.features.fbank import log_fbank
from spkrec.features.spectrum import SpectrumSettings
from spkrec.features.steady_frames import steady_frames
from spkrec.numerics.arrays import Array, spans

_BLOCK_SECONDS, _LEVEL_BLOCKS, _LEVEL_RATIO = 0.025, 4, 1.1
# Anything 30 dB below the loudest sound after pre-emphasis, as hum is, is left to the speech detector.
_AUDIBLE_SHARE = 1e-3
_LEAST_FRAMES = 8
_STRETCH_SECONDS = 60


def _holds_its_level(samples: Array, rate: int) -> bool:
    """Whether a tone is worth looking for, which in most speech it is not."""
    size = round(_BLOCK_SECONDS * rate)
    if len(samples) < 2 * _LEVEL_BLOCKS * size:
        return False
    steps = np.diff(samples[: len(samples) // size * size].astype(np.float32).reshape(-1, size))
    runs = np.lib.stride_tricks.sliding_window_view(np.vecdot(steps, steps), _LEVEL_BLOCKS)
    least, most = runs.min(axis=1), runs.max(axis=1)
    return bool(np.any((most < _LEVEL_RATIO * least) & (least > _AUDIBLE_SHARE * most.max())))


def _in_tones(samples: Array, rate: int) -> Array:
    """A mask over the samples."""
    if not _holds_its_level(samples, rate):
        return np.zeros(len(samples), bool)
    settings = SpectrumSettings(sample_frequency=rate, num_mel_bins=40, snip_edges=False, raw_energy=False)
    log_banks, log_energy = log_fbank(samples, settings)
    is_tone = steady_frames(log_banks) & (log_energy > log_energy.max() + np.log(_AUDIBLE_SHARE))
    # Digital silence is steady too, and would take the few frames at its edges with it.
    runs = np.cumsum(~is_tone)
    is_tone &= np.bincount(runs)[runs] > _LEAST_FRAMES
    mask = np.repeat(is_tone, settings.shift_samples)[: len(samples)]
    return np.pad(mask, (0, len(samples) - len(mask)), mode="edge")


def without_tones(samples: Array, rate: int) -> Array:
    """The same array, if it has none."""
    masks = [_in_tones(samples[part], rate) for part in spans(len(samples), _STRETCH_SECONDS * rate)]
    return samples[~np.concatenate(masks)] if any(mask.any() for mask in masks) else samples
