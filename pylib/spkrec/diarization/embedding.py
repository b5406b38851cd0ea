"""From samples to regions of speech and windows' embeddings, a piece at a time on the granted threads."""

from collections.abc import Iterator

import numpy as np

from spkrec.diarization.windows import joined, speech_regions
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.features.network_front_end import NetworkFrontEnd, gain_for_detection
from spkrec.features.pieces import Piece, Samples, pieces
from spkrec.features.speech_detector import RATE, STEP_SAMPLES, SpeechDetector
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.threads import ordered_map

_WINDOWS_PER_TASK = 16
_PIECE_STEPS, _MARGIN_STEPS = 448, 32


def detect_speech(samples: Samples, detector: SpeechDetector) -> Array:
    """Regions of speech, as rows of (start, end) in seconds."""
    gain = np.float32(gain_for_detection(samples))

    def probabilities(piece: Piece) -> Array:
        (heard,) = detector.probabilities([gain * samples[piece.padded]])
        return heard[piece.own.start // STEP_SAMPLES : -(-piece.own.stop // STEP_SAMPLES)]

    parts = pieces(len(samples), _PIECE_STEPS * STEP_SAMPLES, _MARGIN_STEPS * STEP_SAMPLES)
    return speech_regions(np.concatenate([*ordered_map(probabilities, parts)]), len(samples) / RATE)


def _window_frames(samples: Samples, windows: Array, front_end: NetworkFrontEnd) -> Iterator[Array]:
    """Each window's filter banks. Windows that overlap share the work."""
    shift, length = front_end.spectrum.shift_samples, front_end.spectrum.frame_samples
    places = (windows * RATE).round().astype(int)
    for start, end in joined(places, 1):
        frames = front_end.filter_banks(samples[start:end]).values
        for first, last in places[(start <= places[:, 0]) & (places[:, 0] < end)] - start:
            yield front_end.normalise(frames[first // shift : (last - length) // shift + 1])


def embed_windows(
    samples: Samples, windows: Array, front_end: NetworkFrontEnd, embedder: OnnxEmbedder
) -> Iterator[Array]:
    """A vector for each window, in order."""

    def embed_some(task: slice) -> list[Array]:
        return [embedder.embed(frames) for frames in _window_frames(samples, windows[task], front_end)]

    for vectors in ordered_map(embed_some, spans(len(windows), _WINDOWS_PER_TASK)):
        yield from vectors
