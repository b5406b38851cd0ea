"""Kaldi's energy-based voice activity detection."""

from dataclasses import dataclass

import numpy as np

from spkrec.arrays import Array
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class VadSettings(Settings):
    vad_energy_threshold: float = setting(5.0, "constant part of the threshold on log energy")
    vad_energy_mean_scale: float = setting(0.5, "share of the mean log energy added to the threshold", low=0)
    vad_frames_context: int = setting(0, "frames on each side that share in a decision", low=0, high=10000)
    vad_proportion_threshold: float = setting(0.6, "share of those frames that must be loud", low=0, high=1)


def voiced_frames(log_energy: Array, settings: VadSettings) -> Array:
    count, context = len(log_energy), settings.vad_frames_context
    mean = log_energy.sum(dtype=np.float64) / max(count, 1)
    loud: Array = log_energy > settings.vad_energy_threshold + settings.vad_energy_mean_scale * mean
    if not context:
        return loud
    running = np.append(0, np.cumsum(loud))
    start, end = (np.arange(count) - context).clip(0), (np.arange(count) + context + 1).clip(max=count)
    needed = (end - start).astype(np.float32) * np.float32(settings.vad_proportion_threshold)
    voiced: Array = running[end] - running[start] >= needed
    return voiced
