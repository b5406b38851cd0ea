"""Samples to the frames that a pretrained network takes: log filter banks of speech, less their mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrec.errors import NoSpeechError, require
from spkrec.features.fbank import log_fbank
from spkrec.features.pieces import PIECE_SAMPLES, Samples, in_pieces, is_long, joined, pieces
from spkrec.features.spectrum import EPSILON, WINDOWS, Frames, SpectrumSettings
from spkrec.features.speech_detector import RATE, STEP_SAMPLES, SpeechDetector
from spkrec.features.steady_frames import steady_frames
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.threads import ordered_map

LEAST_SPEECH_SECONDS = 0.15
FRAMES_PER_SECOND = 100
# A run of steps above the lower probability is speech if enough of its steps reach the higher.
_SURELY_SPEECH, _STILL_SPEECH = 0.5, 0.2
# The onset of a musical note can pass for speech for a step or three.
_LEAST_SURE_STEPS = 4
_FULL_SCALE = 32768
# The loudest steps of a usual recording are 20 dB below the 16-bit scale's top.
_USUAL_LEVEL, _MOST_GAIN = 3277, 100
# A clip that needs less than this is heard well as it is.
_LEAST_GAIN = 8


def gain_for_detection(samples: Samples) -> float:
    """What brings a quiet recording up to a usual level. The detector misses most speech 30 dB below it."""
    levels = [np.zeros(1)]
    for span in spans(len(samples) // STEP_SAMPLES * STEP_SAMPLES, PIECE_SAMPLES):
        levels.append(samples[span].reshape(-1, STEP_SAMPLES).std(axis=1, dtype=np.float32))
    loud = float(np.percentile(np.concatenate(levels), 99))
    return max(1.0, _USUAL_LEVEL / max(loud, _USUAL_LEVEL / _MOST_GAIN))


def _audible(samples: Samples) -> Samples:
    gain = gain_for_detection(samples)
    return np.float32(gain) * samples[:] if gain >= _LEAST_GAIN else samples


def speech_steps(probabilities: Array, least_sure_steps: int = 1) -> Array:
    """Which of the detector's steps are speech. The step before each run joins it, as the detector lags."""
    is_likely = probabilities > _STILL_SPEECH
    runs = np.cumsum(~is_likely)
    sure_steps = np.bincount(runs, probabilities > _SURELY_SPEECH)
    is_speech: Array = is_likely & (sure_steps[runs] >= least_sure_steps)
    is_speech[:-1] |= is_speech[1:]
    return is_speech


@dataclass(frozen=True)
class NetworkFrontEnd:
    """`unit_samples` says that the network was trained on samples from −1 to 1, not on the 16-bit scale."""

    num_mel_bins: int
    window_type: str
    unit_samples: bool
    subtract_mean: bool
    detector: SpeechDetector | None

    def __post_init__(self) -> None:
        require(self.window_type in WINDOWS, f"its window, {self.window_type}, is unknown")

    @cached_property
    def spectrum(self) -> SpectrumSettings:
        return SpectrumSettings(
            sample_frequency=RATE, num_mel_bins=self.num_mel_bins, window_type=self.window_type
        )

    @property
    def rate(self) -> int:
        return RATE

    @property
    def band(self) -> tuple[float, float]:
        return self.spectrum.band

    def filter_banks(self, samples: Samples) -> Frames:
        """Every frame, speech or not, from samples on the 16-bit scale."""
        values, log_energy = in_pieces(log_fbank)(samples, self.spectrum)
        if self.unit_samples:
            values -= np.float32(2 * np.log(_FULL_SCALE))
            np.maximum(values, np.float32(np.log(EPSILON)), out=values)
        return Frames(values, log_energy)

    def speech_frames(self, probabilities: Array, count: int) -> Array:
        """Whether each frame lies in speech or within a step of it, where soft sounds are."""
        is_near = np.convolve(speech_steps(probabilities, _LEAST_SURE_STEPS), np.ones(3))[1:-1] > 0
        centres = np.arange(count) * self.spectrum.shift_samples + self.spectrum.frame_samples // 2
        is_speech: Array = is_near[centres // STEP_SAMPLES]
        return is_speech

    def normalise(self, frames: Array) -> Array:
        """For (frames, bands), or a batch of such."""
        normalised: Array = frames - frames.mean(axis=-2, keepdims=True) if self.subtract_mean else frames
        return normalised

    def _speech(self, utterances: Sequence[Samples]) -> list[Frames]:
        every = list(map(self.filter_banks, utterances))
        if self.detector is None:
            return every
        speech, heard = [], self.detector.probabilities(list(map(_audible, utterances)))
        for (values, log_energy), chances in zip(every, heard, strict=True):
            is_kept = self.speech_frames(chances, len(values)) & ~steady_frames(values)
            speech.append(Frames(values[is_kept], log_energy[is_kept]))
        return speech

    def _long_speech(self, samples: Samples) -> Frames:
        parts = pieces(len(samples), PIECE_SAMPLES, 0)
        return joined(ordered_map(lambda piece: self._speech([samples[piece.padded]])[0], parts))

    def analyse(self, utterances: Sequence[Samples]) -> list[Frames]:
        """Each utterance's frames of speech, which may be none."""
        short = iter(self._speech([samples for samples in utterances if not is_long(samples)]))
        return [self._long_speech(samples) if is_long(samples) else next(short) for samples in utterances]

    def finish(self, raw: Frames) -> Array:
        """The values are written over, as a long utterance's may fill the memory."""
        if (seconds := len(raw.values) / FRAMES_PER_SECOND) < LEAST_SPEECH_SECONDS:
            cause = f"it has only {seconds:.2f} s of it" if seconds else "the speech detector hears none"
            raise NoSpeechError(f"no speech: {cause}")
        frames = raw.values
        if self.subtract_mean:
            frames -= frames.mean(axis=0, dtype=np.float64).astype(np.float32)
        return frames

    def extract(self, utterances: Sequence[Samples]) -> list[Array]:
        return list(map(self.finish, self.analyse(utterances)))
