"""Enrolling, identifying and verifying speakers: what `spkrec.System` and the tools of those names do."""

import dataclasses
import math
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, TypedDict, Unpack, overload

import numpy as np

from spkrec.diarization.settings import DiarizationSettings, GroupingSettings
from spkrec.errors import NoSpeechError, SpkrecError, require
from spkrec.io.model_hub import DEFAULT_NETWORK
from spkrec.io.samples import stretch
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import batched, ordered_map
from spkrec.scoring.open_set import ENOUGH_ENROLLED, Strangers
from spkrec.system.audio_loader import AudioLoader
from spkrec.system.audio_sources import Audio, Clips, is_folder, is_several, labelled, naming, path_of
from spkrec.system.decision import Comparison, Decision, Match, compare, decide
from spkrec.system.diarization import Conversation, Diarization, Progress, group_clips
from spkrec.system.enrollment import Enrollment
from spkrec.system.folder import open_system, require_unused, write_strangers, write_system
from spkrec.system.listener import Listener, raising
from spkrec.system.names import checked_name
from spkrec.system.recalibration import measure_strangers
from spkrec.system.recogniser import Embedded, Recogniser
from spkrec.system.speakers import Enrolled, Speaker, SpeakerStore

__all__ = ["Comparison", "Decision", "Diarization", "Match", "Speaker", "System", "Window"]

_TESTS_PER_BLOCK = 32

Several = list[Any] | tuple[Any, ...]


class Question(TypedDict, total=False):
    """The options of `identify` and `verify`; `answers` has their defaults."""

    rate: int | None
    channel: int | None
    threshold: float | None
    top: int


class Window(NamedTuple):
    """A stretch of a recording, in seconds. One without speech has no decision."""

    start: float
    end: float
    decision: Decision | None


def _pretrained(network: str | os.PathLike[str]) -> Recogniser:
    """Imported late, since a stored system needs no library that reads ONNX files."""
    from spkrec.system.pretrained import pretrained_recogniser

    return pretrained_recogniser(os.fspath(network))


class System:
    """A system's folder, with the speakers enrolled in it. With no folder, the default network and nobody.

    Audio is a file's path, `-` for standard input, a file's bytes, an open file, or an array or tensor with
    its `rate`: (samples,), (samples, channels) or (channels, samples). A folder or a list is several clips.
    `channel` counts from 0, and -1 averages them; by default it is the one that the system was trained on.
    Bad input raises `SpkrecError`, and audio without speech `NoSpeechError`.
    Threads may share one System, and it sees what other processes enrol or remove.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self._folder = None if folder is None else os.fspath(folder)
        self._speakers: SpeakerStore | None
        self._as_made, self._speakers, channel, strangers = (
            (_pretrained(DEFAULT_NETWORK), None, -1, None)
            if self._folder is None
            else open_system(self._folder)
        )
        self._loader = AudioLoader.for_front_ends(self._as_made.front_ends, channel)
        self._allow_for(strangers)

    def _allow_for(self, strangers: Strangers | None) -> None:
        self._recogniser = self._as_made
        if strangers and (calibration := self._as_made.calibration):
            self._recogniser = dataclasses.replace(
                self._as_made, calibration=calibration.allowing_for(strangers)
            )
        self.listener = Listener(self._loader, self._recogniser)

    @classmethod
    def create(
        cls, folder: str | os.PathLike[str], network: str | os.PathLike[str] = DEFAULT_NETWORK
    ) -> "System":
        """A new system in a new folder, from a pretrained network: the default one, or an ONNX file."""
        require_unused(os.fspath(folder))
        write_system(os.fspath(folder), _pretrained(network))
        return cls(folder)

    @property
    def rate(self) -> int:
        """Audio is resampled to this many Hz."""
        return self._loader.rate

    @property
    def is_calibrated(self) -> bool:
        """A system that is not can only embed."""
        return self._recogniser.calibration is not None

    def require_calibrated(self) -> None:
        advice = "egs/custom/run.sh --preset pretrained calibrates it on your own speakers"
        owner = self._folder or f"the file that stands for {DEFAULT_NETWORK}"
        require(
            self.is_calibrated, f"{owner}: its network has no ready calibration, so it only embeds; {advice}"
        )

    @property
    def _store(self) -> SpeakerStore:
        if self._speakers is None:
            raise SpkrecError("speakers need a folder; see System.create")
        return self._speakers

    def speakers(self) -> list[Speaker]:
        return self._store.listed()

    def remove(self, name: str) -> None:
        self._store.remove([checked_name(name)])

    def enrolment(self, warn: Callable[[str], object] = warnings.warn) -> Enrollment:
        """For enrolling many speakers in one step. `warn` is told of each recording that is left out."""
        self.require_calibrated()
        return Enrollment(self.listener, self._store, warn)

    def enroll(
        self,
        name: str,
        *audio: Clips,
        rate: int | None = None,
        channel: int | None = None,
        replace: bool = False,
        force: bool = False,
    ) -> Speaker:
        """Add recordings to a speaker, new or not; with `replace`, forget their earlier ones.

        A recording that is unusable, or without `force` one that seems to be another person's, is left out
        with a warning. If all are, that is an error.
        """
        enrollment = self.enrolment()
        enrollment.add(name, *audio, rate=rate, channel=channel)
        return enrollment.commit(replace=replace, force=force)[0]

    @overload
    def identify(self, audio: Audio, **options: Unpack[Question]) -> Decision: ...

    @overload
    def identify(self, audio: Several, **options: Unpack[Question]) -> list[Decision]: ...

    def identify(self, audio: Clips, **options: Unpack[Question]) -> Decision | list[Decision]:
        """Who of the enrolled this is; a list, for several clips. It takes the options of `answers`."""
        decisions = list(map(raising, self.answers(audio, **options)))
        return decisions if is_several(audio) else decisions[0]

    @overload
    def verify(self, name: str, audio: Audio, **options: Unpack[Question]) -> Decision: ...

    @overload
    def verify(self, name: str, audio: Several, **options: Unpack[Question]) -> list[Decision]: ...

    def verify(self, name: str, audio: Clips, **options: Unpack[Question]) -> Decision | list[Decision]:
        """Whether this is that speaker; a list, for a list of clips. It takes the options of `answers`."""
        # A list is true whatever it holds, so a path must never give one to `if system.verify(...)`.
        require(
            not is_folder(audio),
            f"{path_of(audio)} is a folder; to verify each of its files, put it in a list",
        )
        decisions = list(map(raising, self.answers(audio, name=checked_name(name), **options)))
        return decisions if is_several(audio) else decisions[0]

    def answers(
        self,
        audio: Clips,
        *,
        name: str | None = None,
        rate: int | None = None,
        channel: int | None = None,
        threshold: float | None = None,
        top: int = 5,
    ) -> Iterator[Decision | SpkrecError]:
        """Identify each clip with its `top` best matches, or verify `name`. A bad clip gives its error."""
        listener, decide_all = self._decider(name, threshold, top)
        clips = labelled([audio])
        outcomes = zip(clips, listener.embed_each(clips, rate, channel), strict=True)
        for block in batched(outcomes, _TESTS_PER_BLOCK, lambda _: 1):
            tests = [outcome for _, outcome in block if isinstance(outcome, Embedded)]
            decisions = iter(decide_all(tests) if tests else [])
            for (_, clip), outcome in block:
                yield (
                    outcome
                    if isinstance(outcome, SpkrecError)
                    else dataclasses.replace(next(decisions), path=path_of(clip))
                )

    def windows(
        self,
        audio: Audio,
        seconds: float,
        *,
        name: str | None = None,
        rate: int | None = None,
        channel: int | None = None,
        threshold: float | None = None,
        top: int = 5,
    ) -> Iterator[Window]:
        """Identify, or verify `name`, in each stretch of a recording. A short end joins the last stretch."""
        require(1 <= seconds < math.inf, f"a window of {seconds:g} s: the least allowed is 1")
        listener, decide_all = self._decider(name, threshold, top)
        step = round(seconds * self.rate)
        with naming(audio):
            samples = self._loader.load(audio, rate, channel)
            self._loader.check_bandwidth(samples)

        def window(span: tuple[int, int]) -> Window:
            try:
                (decision,) = decide_all([listener.embed_stretch(stretch(samples, slice(*span)))])
            except NoSpeechError:
                return Window(span[0] / self.rate, span[1] / self.rate, None)
            return Window(span[0] / self.rate, span[1] / self.rate, decision)

        is_heard = False
        for found in ordered_map(
            window, pairwise([*range(0, max(1, len(samples) - step // 2), step), len(samples)])
        ):
            is_heard |= found.decision is not None
            yield found
        if not is_heard:
            with naming(audio):
                raise NoSpeechError("no speech in any window")

    def compare(
        self,
        first: Audio,
        second: Audio,
        *,
        rate: int | None = None,
        channel: int | None = None,
        threshold: float | None = None,
    ) -> Comparison:
        """Whether two recordings are of one person. Nobody need be enrolled."""
        self.require_calibrated()
        require(
            not is_several(first) and not is_several(second), "compare takes two clips, and no folder or list"
        )
        one, other = map(raising, self.test_listener(1).embed_each(labelled([first, second]), rate, channel))
        return compare(self._recogniser, one, other, threshold)

    def recalibrate(
        self,
        people: str | os.PathLike[str] | None,
        *,
        channel: int | None = None,
        warn: Callable[[str], object] = warnings.warn,
    ) -> float:
        """Allow for how strangers score in your own audio, from a folder with a folder or file for each.

        None undoes it. It gives their mean LLR's lift over the first calibration's strangers, or 0.
        """
        self.require_calibrated()
        require(self._folder, "a recalibration needs a folder to be kept in; see System.create")
        assert self._folder and self._as_made.calibration
        listener = Listener(self._loader, self._as_made)
        found = None if people is None else measure_strangers(listener, os.fspath(people), channel, warn)
        write_strangers(self._folder, found)
        self._allow_for(found)
        return max(0.0, found.mean - self._as_made.calibration.strangers.mean) if found else 0.0

    def embeddings(
        self, audio: Clips, *, rate: int | None = None, channel: int | None = None
    ) -> Iterator[Array | SpkrecError]:
        """Each clip's vector, as `embed` gives it. A bad clip gives its error."""
        for outcome in self.listener.embed_each(labelled([audio]), rate, channel):
            if isinstance(outcome, SpkrecError):
                yield outcome
            elif self._loader.is_pretrained:
                yield np.hstack(outcome.vectors)
            else:
                yield self._recogniser.contribution(outcome)

    def embed(self, audio: Clips, *, rate: int | None = None, channel: int | None = None) -> Array:
        """A clip's vector, or a row for each of several.

        It is a pretrained network's own embedding, or else every branch's transformed vector, end to end.
        """
        vectors = np.array(list(map(raising, self.embeddings(audio, rate=rate, channel=channel))))
        return vectors if is_several(audio) else vectors.reshape(-1)

    @cached_property
    def _network(self) -> Listener:
        """What tells unknown voices apart: the system's pretrained network, or else the default one."""
        if self._loader.is_pretrained:
            return self.listener
        default = System().listener
        return default._replace(loader=default.loader._replace(channel=self._loader.channel))

    def _names(self) -> set[str]:
        return {speaker.name for speaker in self.speakers()} if self._speakers else set()

    def diarize(
        self,
        audio: Audio,
        *,
        rate: int | None = None,
        channel: int | None = None,
        threshold: float | None = None,
        enroll: Mapping[str, str] | None = None,
        force: bool = False,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Diarization:
        """Who spoke when, with the names of those who are enrolled.

        `settings` are `num_speakers`, `min_speakers`, `max_speakers`, `merge_threshold` and `overlap`.
        `enroll={"speaker2": "Ann"}` enrols someone as an earlier call with the same settings labelled them.
        """
        require(not is_several(audio), "diarize takes one recording, and no folder or list")
        chosen = DiarizationSettings(**settings)
        loader, network = self._network.loader, self._network.recogniser
        with naming(audio):
            talk = Conversation(loader.load(audio, rate, channel), network.branches[0], chosen, progress)
            if self._names():
                listener, decide_all = self._decider(None, threshold, 1)
                # The turns have parted the voices already.
                talk.recognise(listener._replace(pieces=False), decide_all)
            if enroll:
                talk.enroll(enroll, self._names(), self.enrolment(), self.rate, force)
        return talk.result(self._names())

    def groups(
        self,
        audio: Clips,
        *,
        rate: int | None = None,
        channel: int | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> list[str | SpkrecError]:
        """Each clip's group, as `cluster` gives it. A bad clip gives its error."""
        clips, chosen = labelled([audio]), GroupingSettings(**settings)
        return group_clips(self._network, clips, rate, channel, chosen, progress)

    def cluster(self, audio: Clips, **options: Any) -> list[str]:
        """Group clips by voice: speaker1, speaker2 and so on, for each clip of a list or a folder.

        The options are `rate`, `channel`, `num_speakers`, `min_speakers`, `max_speakers` and `min_cosine`.
        """
        return list(map(raising, self.groups(audio, **options)))

    def require_enrolled(self, name: str | None = None) -> None:
        """Raise unless that speaker, or anyone at all, is enrolled. It also loads them ahead of use."""
        self._candidates(name)

    def _candidates(self, name: str | None) -> tuple[Enrolled, int | None]:
        """Everyone, and the row of that speaker."""
        self.require_calibrated()
        everyone = self._store.everyone()
        if name is None:
            require(everyone.names, f"{self._folder}: nobody is enrolled; see spkrec enroll --help")
            return everyone, None
        name = checked_name(name)
        require(name in everyone.names, f"'{name}' is not enrolled")
        return everyone, everyone.names.index(name)

    def test_listener(self, enrolled: int) -> Listener:
        """A pretrained network is hardly moved by a channel, and so needs no decoys."""
        needs_decoys = enrolled < ENOUGH_ENROLLED and not self._loader.is_pretrained
        return self.listener._replace(pieces=True, decoys=needs_decoys)

    def _decider(
        self, name: str | None, threshold: float | None, top: int
    ) -> tuple[Listener, Callable[[list[Embedded]], list[Decision]]]:
        """How to embed tests, and how to decide on them."""
        require(top >= 1, f"{named('top', top)}: the least allowed is 1")
        enrolled, claimed = self._candidates(name)
        decide_all = partial(
            decide, self._recogniser, enrolled=enrolled, threshold=threshold, top=top, claimed=claimed
        )
        return self.test_listener(len(enrolled.names)), decide_all
