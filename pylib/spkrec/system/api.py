"""Enrolling, identifying and verifying speakers: what `spkrec.System` and the tools of those names do."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spkrec.errors import NoSpeechError, require
from spkrec.numerics.arrays import Array
from spkrec.scoring.open_set import default_threshold
from spkrec.system.audio_loader import Audio, AudioLoader, naming
from spkrec.system.enrollment import Enrollment
from spkrec.system.folder import open_system
from spkrec.system.names import checked_name
from spkrec.system.speakers import Block, Speaker

__all__ = ["Decision", "Match", "Speaker", "System", "Window"]


class Match(NamedTuple):
    name: str
    llr: float


@dataclass(frozen=True)
class Decision:
    """`llr` is the best match's natural log-likelihood ratio. `name` is None if that is below `threshold`."""

    name: str | None
    llr: float
    threshold: float
    ranking: tuple[Match, ...]

    def __bool__(self) -> bool:
        """So that `if system.verify(...)` means what it says."""
        return self.name is not None


class Window(NamedTuple):
    """A stretch of a recording, in seconds. One without speech has no decision."""

    start: float
    end: float
    decision: Decision | None


class System:
    """A trained system's folder, with the speakers enrolled in it.

    Audio is a file's path, or an array (samples,) or (samples, channels) with its `rate`. `channel` counts
    from 0, and -1 averages them. Bad input raises `SpkrecError`, and audio without speech `NoSpeechError`.
    Threads may share one System, and it sees what other processes enrol or remove.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = os.fspath(folder)
        self._recogniser, self._store = open_system(self._folder)
        self._loader = AudioLoader(self._recogniser.rate, self._recogniser.highest_frequency)

    @property
    def rate(self) -> int:
        """Audio is resampled to this many Hz."""
        return self._loader.rate

    def speakers(self) -> list[Speaker]:
        return self._store.listed()

    def remove(self, name: str) -> None:
        self._store.remove([checked_name(name)])

    def enrolment(self) -> Enrollment:
        """For enrolling many speakers in one step."""
        return Enrollment(self._loader, self._recogniser, self._store)

    def enroll(
        self, name: str, *audio: Audio, rate: int | None = None, channel: int = -1, replace: bool = False
    ) -> Speaker:
        """Add recordings to a speaker, new or not; with `replace`, forget their earlier ones."""
        name, enrollment = checked_name(name), self.enrolment()
        require(audio, f"enrolling '{name}' needs some audio")
        for item in audio:
            with naming(item):
                enrollment.add(name, item, rate=rate, channel=channel)
        return enrollment.commit(replace=replace)[0]

    def identify(
        self,
        audio: Audio,
        *,
        rate: int | None = None,
        channel: int = -1,
        threshold: float | None = None,
        top: int = 5,
    ) -> Decision:
        """Who of the enrolled this is, with the `top` best matches."""
        blocks = self._candidates(None)
        with naming(audio):
            return self._decide(blocks, self._loader.read(audio, rate, channel), threshold, top)

    def verify(
        self,
        name: str,
        audio: Audio,
        *,
        rate: int | None = None,
        channel: int = -1,
        threshold: float | None = None,
    ) -> Decision:
        """Whether this is that speaker."""
        blocks = self._candidates(name)
        with naming(audio):
            return self._decide(blocks, self._loader.read(audio, rate, channel), threshold, 1)

    def windows(
        self,
        audio: Audio,
        seconds: float,
        *,
        name: str | None = None,
        rate: int | None = None,
        channel: int = -1,
        threshold: float | None = None,
        top: int = 5,
    ) -> Iterator[Window]:
        """Identify, or verify `name`, in each stretch of a recording. A short end joins the last stretch."""
        require(1 <= seconds < math.inf, f"a window of {seconds:g} s: the least allowed is 1")
        blocks, step = self._candidates(name), round(seconds * self.rate)
        with naming(audio):
            samples = self._loader.read(audio, rate, channel)
            self._loader.check_bandwidth(samples)
        is_heard = False
        for start, end in pairwise([*range(0, max(1, len(samples) - step // 2), step), len(samples)]):
            try:
                self._loader.check_speech(samples[start:end])
                decision = self._rank(blocks, samples[start:end], threshold, top)
                is_heard = True
            except NoSpeechError:
                decision = None
            yield Window(start / self.rate, end / self.rate, decision)
        if not is_heard:
            with naming(audio):
                raise NoSpeechError("no speech in any window")

    def require_enrolled(self, name: str | None = None) -> None:
        """Raise unless that speaker, or anyone at all, is enrolled. It also loads them ahead of use."""
        self._candidates(name)

    def _candidates(self, name: str | None) -> list[Block]:
        blocks = self._store.blocks() if name is None else [self._store.one(checked_name(name))]
        require(blocks, f"{self._folder}: nobody is enrolled; see spkrec enroll --help")
        return blocks

    def _decide(self, blocks: list[Block], samples: Array, threshold: float | None, top: int) -> Decision:
        self._loader.check(samples)
        return self._rank(blocks, samples, threshold, top)

    def _rank(self, blocks: list[Block], samples: Array, threshold: float | None, top: int) -> Decision:
        require(top >= 1, f"top is {top}: the least allowed is 1")
        test_embeddings, names = (
            self._recogniser.test_embeddings(samples),
            [name for block in blocks for name in block.names],
        )
        llrs = np.hstack([self._recogniser.llrs(test_embeddings, block.models) for block in blocks])
        best = np.argsort(-llrs, kind="stable")[:top]
        ranking = tuple(Match(names[row], float(llrs[row])) for row in best)
        threshold = default_threshold(len(names)) if threshold is None else threshold
        name, llr = ranking[0]
        return Decision(name if llr >= threshold else None, llr, threshold, ranking)
