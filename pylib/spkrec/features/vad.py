"""Kaldi's energy-based voice activity detection, with an optional threshold below the speech's level."""

from dataclasses import dataclass

import numpy as np

from spkrec.numerics.arrays import Array
from spkrec.settings import Settings, setting

_LEVEL_SHARE = 0.05
_LOUDEST_FRAMES, _LOUDEST_ABOVE_LEVEL = 50, 2


@dataclass(frozen=True)
class VadSettings(Settings):
    vad_energy_threshold: float = setting(5.0, "constant part of the threshold on log energy")
    vad_energy_mean_scale: float = setting(0.5, "share of the mean log energy added to the threshold", low=0)
    vad_range: float = setting(0.0, "if set, speech is at most this far below the loud frames", low=0)
    vad_frames_context: int = setting(0, "frames on each side that share in a decision", low=0, high=10000)
    vad_proportion_threshold: float = setting(0.6, "share of those frames that must be loud", low=0, high=1)


def _speech_level(log_energy: Array) -> float:
    """The 95th percentile, unless the loudest frames show that nearly all of the recording is silence."""
    falling, last = np.sort(log_energy)[::-1], len(log_energy) - 1
    loudest = falling[min(last, _LOUDEST_FRAMES)] - _LOUDEST_ABOVE_LEVEL
    return float(max(falling[round(_LEVEL_SHARE * last)], loudest))


def voiced_frames(log_energy: Array, settings: VadSettings) -> Array:
    count, context = len(log_energy), settings.vad_frames_context
    mean = log_energy.sum(dtype=np.float64) / max(count, 1)
    loud: Array = log_energy > settings.vad_energy_threshold + settings.vad_energy_mean_scale * mean
    if settings.vad_range and count:
        loud &= log_energy > _speech_level(log_energy) - settings.vad_range
    if not context:
        return loud
    running = np.append(0, np.cumsum(loud))
    start, end = (np.arange(count) - context).clip(0), (np.arange(count) + context + 1).clip(max=count)
    needed = (end - start).astype(np.float32) * np.float32(settings.vad_proportion_threshold)
    voiced: Array = running[end] - running[start] >= needed
    return voiced
