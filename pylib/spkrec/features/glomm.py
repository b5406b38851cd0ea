"""GLOMM-style features: the shape of each glottal pulse in the linear-prediction residual.

The idea is that of Baggenstoss's glottal mixture model; the details are our own.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spkrec.errors import NoSpeechError
from spkrec.features.linear_prediction import durbin
from spkrec.features.pieces import Piece, Samples, aligned_pieces, is_long, joined
from spkrec.features.pitch import Analysis, PitchSettings, analyse, parabola_top
from spkrec.features.spectrum import EPSILON, Frames
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import ordered_map
from spkrec.settings import setting

_LEAST_SPACING = 0.6  # periods
# White noise at this share of a frame's energy keeps the inverse filter tame where a line passes nothing.
_NOISE_FLOOR = 1e-5


@dataclass(frozen=True)
class PulseSettings(PitchSettings):
    min_voicing: float = setting(0.45, "pitch amplitude from which a frame holds pulses", low=0, high=1)
    residual_order: int = setting(10, "of the prediction that removes the vocal tract", low=1, high=64)
    pulse_reach: float = setting(4.0, "milliseconds on each side of a glottal closure", low=1, high=20)
    pulse_bands: int = setting(24, "frequencies that describe a pulse, with two values each", low=1, high=128)


class Pulses(NamedTuple):
    times: Array  # of the closures, in samples
    shapes: Array  # (pulses, 2·pulse_bands)
    log_energy: Array


@cache
def _to_responses(settings: PulseSettings) -> Array:
    """From inverse filters to their responses inside the band, with real and imaginary parts interleaved."""
    hertz = np.fft.rfftfreq(settings.analysis_size, 1 / settings.rate)
    low, high = settings.band
    delays = np.exp(-2j * np.pi / settings.rate * np.outer(range(settings.residual_order + 1), hertz))
    responses: Array = (delays * ((hertz >= low) & (hertz <= high))).astype(np.complex64)
    return responses.view(np.float32)


@cache
def _to_bands(settings: PulseSettings) -> tuple[Array, Array]:
    """The tapered Fourier transform of a window (samples, bands), and the bands' radians per sample."""
    reach = round(settings.pulse_reach * settings.rate / 1000)
    edges = np.linspace(*settings.band, settings.pulse_bands + 1)
    radians = np.pi * (edges[1:] + edges[:-1]) / settings.rate
    times = np.arange(-reach, reach + 1)[:, None]
    transform = np.cos(np.pi / 2 * times / (reach + 1)) ** 2 * np.exp(-1j * times * radians)
    return transform.astype(np.complex64), radians.astype(np.float32)


def _analytic_residuals(block: Analysis, voiced: Array, settings: PulseSettings) -> Array:
    autocorrelations = block.autocorrelations[voiced, : settings.residual_order + 1].T.astype(
        float, order="C"
    )
    autocorrelations[0] *= 1 + _NOISE_FLOOR
    filters = durbin(autocorrelations)[0].T.astype(np.float32)
    responses = (filters @ _to_responses(settings)[: filters.shape[1]]).view(np.complex64)
    one_sided = np.zeros((len(voiced), settings.analysis_size), np.complex64)
    np.multiply(block.spectra[voiced], responses, out=one_sided[:, : responses.shape[1]])
    return np.fft.ifft(one_sided)[:, : settings.window_samples]


def _voiced_residual(samples: Array, settings: PulseSettings) -> tuple[Array, Array, Array]:
    """The analytic residual of the voiced frames, overlapped and added.

    Also each frame's period, which is 0 if it is unvoiced, and its log energy.
    """
    hop = settings.window_samples // 2
    hops = np.zeros((len(samples) // hop, hop), np.complex64)
    periods, log_energies, first = [], [], 0
    for block in analyse(samples, settings, hop):
        is_voiced = block.amplitude > settings.min_voicing
        voiced = np.flatnonzero(is_voiced)
        residuals = _analytic_residuals(block, voiced, settings)
        hops[first + voiced] += residuals[:, :hop]
        hops[first + voiced + 1] += residuals[:, hop:]
        periods.append(block.period * is_voiced)
        log_energies.append(block.log_energy)
        first += len(is_voiced)
    return hops.ravel(), np.concatenate(periods), np.concatenate(log_energies)


def _thin_out(times: Array, heights: Array, spacings: Array) -> Array:
    """Indices of the peaks that are left once the lower of each two close neighbours has gone."""
    kept = np.arange(len(times))
    while (close := np.diff(times[kept]) < spacings[kept[1:]]).any():
        rises = np.diff(heights[kept]) > 0
        kept = kept[~(np.append(close & rises, False) | np.append(False, close & ~rises))]
    return kept


def _turn(angles: Array) -> Array:
    turns: Array = np.cos(angles) + 1j * np.sin(angles)
    return turns


def find_pulses(samples: Array, settings: PulseSettings) -> Pulses:
    """Closures are peaks of the residual's Hilbert envelope. A shape is the spectrum of a window around one.

    It has unit norm, and is turned so that the pulse's centre is real and positive, which removes the
    recording's polarity and a line's phase shift.
    """
    residual, periods, log_energy = _voiced_residual(samples, settings)
    transform, radians = _to_bands(settings)
    reach, hop = len(transform) // 2, settings.window_samples // 2
    envelope = np.abs(residual)
    inner = envelope[1:-1]
    times = 1 + np.flatnonzero((inner > envelope[:-2]) & (inner >= envelope[2:]))
    frames = ((times - hop // 2) // hop).clip(0, len(periods) - 1)
    kept = np.flatnonzero((periods[frames] > 0) & (times >= reach) & (times < len(residual) - reach))
    kept = kept[_thin_out(times[kept], envelope[times[kept]], _LEAST_SPACING * periods[frames[kept]])]
    if not len(kept):
        raise NoSpeechError("no voiced frames")
    times = times[kept]
    offsets, _ = parabola_top(envelope[times - 1], envelope[times], envelope[times + 1])
    bands = sliding_window_view(residual, len(transform))[times - reach] @ transform
    bands *= _turn(offsets[:, None] * radians)
    bands *= _turn(-np.angle(bands.sum(axis=1, keepdims=True)))
    shapes = bands.view(np.float32)
    shapes /= np.maximum(np.sqrt(np.vecdot(shapes, shapes)), EPSILON)[:, None]
    return Pulses(times + offsets, shapes, log_energy[frames[kept]])


def glomm(samples: Samples, settings: PulseSettings) -> Frames:
    """A row per pulse, not per frame."""
    if not is_long(samples):
        return Frames(*find_pulses(samples[:], settings)[1:])

    def of_piece(piece: Piece) -> Frames | None:
        try:
            times, shapes, log_energy = find_pulses(samples[piece.padded], settings)
        except NoSpeechError:
            return None
        is_own = (piece.own.start <= times) & (times < piece.own.stop)
        return Frames(shapes[is_own], log_energy[is_own])

    parts = aligned_pieces(len(samples), settings.window_samples // 2, settings.rate)
    pulses = joined(filter(None, ordered_map(of_piece, parts)))
    if not len(pulses.values):
        raise NoSpeechError("no voiced frames")
    return pulses
