"""Neural speech detection, by a network of Silero VAD's kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spkrec.errors import require
from spkrec.features.pieces import Samples
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.onnx_session import Session
from spkrec.numerics.threads import batched

RATE = 16000
# The network gives a probability for each step, and also sees the samples just before it.
STEP_SAMPLES, CONTEXT_SAMPLES = 512, 64
STEP_SECONDS = STEP_SAMPLES / RATE
STATE_SIZE = 128
_FULL_SCALE = 32768
_STRETCH_STEPS, _WARM_UP_STEPS = 512, 32
# A batch of this many steps stays in the cache.
_BATCH_STEPS = 512


class _Stretch(NamedTuple):
    recording: int
    first_heard: int
    steps: slice


def _length(stretch: _Stretch) -> int:
    length: int = stretch.steps.stop - stretch.first_heard
    return length


def _steps(samples: Samples, first: int, end: int) -> Array:
    """(end − first, context + step) from −1 to 1, with silence beyond the recording's ends."""
    start = first * STEP_SAMPLES - CONTEXT_SAMPLES
    span = np.zeros(end * STEP_SAMPLES - start, np.float32)
    present = samples[max(start, 0) : end * STEP_SAMPLES]
    span[max(-start, 0) :][: len(present)] = present
    span /= _FULL_SCALE
    return np.lib.stride_tricks.sliding_window_view(span, CONTEXT_SAMPLES + STEP_SAMPLES)[::STEP_SAMPLES]


@dataclass(frozen=True)
class SpeechDetector:
    """The graph takes one step at a time, as Silero's does, or else all of them (see silero_graph.py)."""

    graph: bytes

    @cached_property
    def _session(self) -> Session:
        return Session(self.graph)

    def _run(self, steps: Array) -> Array:
        """(steps, rows) from (steps, rows, samples). Each row starts with a fresh state."""
        if len(names := self._session.input_names) == 1:
            return self._session.run({names[0]: steps})[0]
        state = np.zeros((2, steps.shape[1], STATE_SIZE), np.float32)
        chances = np.empty(steps.shape[:2], np.float32)
        for index, step in enumerate(steps):
            outputs = self._session.run({"input": step, "state": state, "sr": np.array(RATE, np.int64)})
            fits = len(outputs) == 2 and outputs[0].size == len(step)
            require(fits, "a network of another kind: it does not give a probability and a state")
            chances[index], state = outputs[0].ravel(), outputs[1]
        return chances

    def probabilities(self, recordings: Sequence[Samples]) -> list[Array]:
        """For each recording, at 16 kHz on the 16-bit scale, the probability of speech in each 32 ms.

        A long recording is cut into stretches of 16 s, each heard from a second before its start.
        """
        results = [np.empty(-(-len(samples) // STEP_SAMPLES), np.float32) for samples in recordings]
        stretches = [
            _Stretch(index, max(0, span.start - _WARM_UP_STEPS), span)
            for index, result in enumerate(results)
            for span in spans(len(result), _STRETCH_STEPS)
        ]
        stretches.sort(key=_length)
        for batch in batched(stretches, _BATCH_STEPS, _length):
            parts = [_steps(recordings[index], first, span.stop) for index, first, span in batch]
            steps = np.zeros((len(parts[-1]), len(parts), CONTEXT_SAMPLES + STEP_SAMPLES), np.float32)
            for row, part in enumerate(parts):
                steps[: len(part), row] = part
            for (index, first, span), chances in zip(batch, self._run(steps).T, strict=True):
                results[index][span] = chances[span.start - first : span.stop - first]
        return results
