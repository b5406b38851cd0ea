"""What lies between a voice and its recording: rooms, machines, lines, codecs and tones, from random numbers.

An effect draws its particulars from `channel` and whatever differs between clips from `clip`. Clips that get
equally seeded `channel` generators therefore share one room, one fan or one line, as a team's recordings do.
"""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from spkrec.numerics.arrays import Array

if TYPE_CHECKING:
    from numpy.random import Generator

# Each encoder's container, and its least and most bits a second.
_CODECS = {
    "libopus": ("ogg", 6_000, 20_000),
    "libmp3lame": ("mp3", 8_000, 32_000),
    "aac": ("adts", 12_000, 32_000),
    "wmav2": ("asf", 24_000, 32_000),
}
_CODEC_RATE = 16000


def _level(samples: Array) -> float:
    return float(np.linalg.norm(samples) / len(samples) ** 0.5)


def _log_uniform(random: "Generator", low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def _filtered(samples: Array, rate: int, gains: Callable[[Array], Array]) -> Array:
    """Through a filter without delay, given its gain at any frequency."""
    from scipy import fft

    size = fft.next_fast_len(len(samples) + rate // 10, real=True)
    hertz = fft.rfftfreq(size, 1 / rate).clip(1)
    filtered: Array = fft.irfft(fft.rfft(samples, size) * gains(hertz).astype(np.float32), size)
    return filtered[: len(samples)]


def hall(samples: Array, rate: int, channel: "Generator", clip: "Generator") -> Array:
    """A distant microphone: the echoes may be louder than the direct sound, and last up to 0.9 s."""
    from scipy.signal import oaconvolve

    seconds, direct_decibels = channel.uniform(0.2, 0.9), channel.uniform(-6, 8)
    time = np.arange(round(seconds * rate)) / rate
    echoes = channel.standard_normal(len(time)) * 1000 ** (-time / seconds)
    dull_above = _log_uniform(channel, 1500, 12000)
    response = _filtered(echoes, rate, lambda hertz: 1 / np.hypot(1, hertz / dull_above))
    response[: rate // 400] = 0
    response[0] = np.linalg.norm(response) * 10 ** (direct_decibels / 20)
    response /= np.linalg.norm(response)
    heard: Array = oaconvolve(samples, response.astype(np.float32))[: len(samples)]
    return heard


def machine(samples: Array, rate: int, channel: "Generator", clip: "Generator") -> Array:
    """Steady noise of any slope, with up to three resonances, 5 to 22 dB below the speech."""
    slope, snr = channel.uniform(-0.2, 1.2), channel.uniform(5, 22)
    resonances = [
        (_log_uniform(channel, 80, 5000), channel.uniform(0.05, 0.6), channel.uniform(5, 25))
        for _ in range(channel.integers(4))
    ]

    def gains(hertz: Array) -> Array:
        decibels: Array = -20 * slope * np.log10(1 + hertz / 150)
        for centre, octaves, height in resonances:
            decibels += height / (1 + (np.log2(hertz / centre) / octaves) ** 2)
        return 10 ** (decibels / 20)

    noise = _filtered(clip.standard_normal(len(samples), np.float32), rate, gains)
    noisy: Array = samples + noise * (_level(samples) / max(_level(noise), 1e-20) * 10 ** (-snr / 20))
    return noisy


def line(samples: Array, rate: int, channel: "Generator", clip: "Generator") -> Array:
    """A band of any width from a telephone's up, with edges of any steepness."""
    low, high = _log_uniform(channel, 60, 450), _log_uniform(channel, 2800, 7000)
    low_order, high_order = channel.uniform(2, 8), _log_uniform(channel, 3, 30)

    def gains(hertz: Array) -> Array:
        loss: Array = np.hypot(1, (low / hertz) ** low_order) * np.hypot(1, (hertz / high) ** high_order)
        return 1 / loss

    return _filtered(samples, rate, gains)


def codec(samples: Array, rate: int, channel: "Generator", clip: "Generator") -> Array:
    """Through a lossy encoder at a low bit rate, and back."""
    import av
    import soxr

    name = list(_CODECS)[channel.integers(len(_CODECS))]
    container, least, most = _CODECS[name]
    source = soxr.resample(samples, rate, _CODEC_RATE)
    peak = 2 * float(np.abs(source).max(initial=0))
    if not peak:
        return samples
    # The silence at the end pushes the last of the speech out of the encoder.
    padded = np.pad(source / np.float32(peak), (0, _CODEC_RATE // 5))
    frame = av.AudioFrame.from_ndarray(padded[None], format="flt", layout="mono")
    frame.sample_rate = _CODEC_RATE
    coded = io.BytesIO()
    with av.open(coded, "w", format=container) as output:
        stream = output.add_stream(name, rate=_CODEC_RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = round(_log_uniform(channel, least, most))
        output.mux([*stream.encode(frame), *stream.encode(None)])
    with av.open(io.BytesIO(coded.getvalue()), "r") as source_file:
        frames = list(source_file.decode(audio=0))
    decoded = np.concatenate([part.to_ndarray()[0] for part in frames])
    heard: Array = soxr.resample(decoded, frames[0].sample_rate, rate)[: len(samples)] * np.float32(peak)
    return heard


def tone(samples: Array, rate: int, channel: "Generator", clip: "Generator") -> Array:
    """A beep of one or two frequencies, in place of up to a third of the clip at one end."""
    count = min(round(channel.uniform(0.15, 0.9) * rate), len(samples) // 3)
    hertz = [_log_uniform(channel, 350, 2500) for _ in range(channel.integers(1, 3))]
    beep = np.sin(2 * np.pi * np.outer(hertz, np.arange(count)) / rate).mean(axis=0)
    start = 0 if channel.random() < 0.5 else len(samples) - count
    heard = samples.copy()
    heard[start : start + count] = beep * _level(samples) * _log_uniform(channel, 0.5, 4)
    return heard


# In the order in which sound meets them.
CHANNEL_EFFECTS = {"hall": hall, "machine": machine, "tone": tone, "line": line, "codec": codec}
