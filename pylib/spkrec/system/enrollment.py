"""Recordings on their way into a system's speakers, and the checks that they pass."""

import hashlib
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import NamedTuple

import numpy as np

from spkrec.errors import SpkrecError, describe, legible, require
from spkrec.features.network_front_end import FRAMES_PER_SECOND
from spkrec.features.pieces import PIECE_SAMPLES, Samples
from spkrec.limits import named
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.threads import ordered_map
from spkrec.system.audio_sources import Audio, Clips, labelled
from spkrec.system.decision import llrs_against
from spkrec.system.listener import Listener, attempt, raising
from spkrec.system.names import appearance, checked_name
from spkrec.system.recogniser import Embedded
from spkrec.system.speakers import Addition, Speaker, SpeakerStore

_SPOOL_BYTES = 1 << 26
# With too little speech on either side, the least LLR of one voice falls, by this much at most.
_AMPLE_FRAMES, _SHORT_MARGIN = 150, 8.0
# Among more recordings than this, one odd voice hardly moves the model that the others are held to.
_FEW_RECORDINGS = 16


class _VoiceLimit(NamedTuple):
    """Below `llr`, a recording is plainly another voice, if the name has `frames` of speech to go by."""

    llr: float
    frames: int


# Among training speakers, each refuses under one in a hundred of the same voice's clips from another day.
_PRETRAINED_LIMIT, _TRAINED_LIMIT = _VoiceLimit(-4.0, 150), _VoiceLimit(-6.0, 500)


class Prepared(NamedTuple):
    name: str
    label: str
    fingerprint: int
    embedded: Embedded


def fingerprint_of(samples: Samples) -> int:
    """The same for the same 16-bit samples, whatever file or array held them."""
    digest = hashlib.sha256()
    for span in spans(len(samples), PIECE_SAMPLES):
        digest.update(np.rint(samples[span].astype(np.float32)).astype("<i4").data)
    return int.from_bytes(digest.digest()[:8], signed=True)


class _Waiting:
    """Recordings by name. Supervectors are long, so they go to a nameless file once there are many."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = Lock()
        self._sizes: list[int] = []
        self.by_name: dict[str, list[tuple[Prepared, int]]] = {}

    def put(self, recording: Prepared) -> None:
        vectors = recording.embedded.vectors
        emptied = recording._replace(embedded=recording.embedded._replace(vectors=[]))
        with self._lock:
            self._sizes = list(map(len, vectors))
            self.by_name.setdefault(recording.name, []).append((emptied, self._file.seek(0, 2)))
            self._file.write(np.hstack(vectors, dtype=np.float32).data)

    def get(self, name: str) -> Iterator[Prepared]:
        for recording, offset in self.by_name[name]:
            self._file.seek(offset)
            values = np.frombuffer(self._file.read(4 * sum(self._sizes)), np.float32)
            vectors = np.split(values, np.cumsum(self._sizes)[:-1])
            yield recording._replace(embedded=recording.embedded._replace(vectors=vectors))


class Enrollment:
    """Nothing is stored until `commit`, which stores all that it takes in one step.

    A recording that is left out is named through `warn`. If all are, that is an error.
    """

    def __init__(self, listener: Listener, store: SpeakerStore, warn: Callable[[str], object]) -> None:
        self._listener, self._recogniser, self._store, self._warn = listener, listener.recogniser, store, warn
        self._waiting, self._unusable = _Waiting(), 0
        self._limit = _PRETRAINED_LIMIT if listener.loader.is_pretrained else _TRAINED_LIMIT
        self.taken = 0  # recordings that the last commit stored

    def prepare(self, name: str, label: str, load: Callable[[], Samples]) -> Prepared | SpkrecError:
        """The slow part of `add`, which threads may share."""

        def prepared() -> Prepared:
            samples = load()
            return Prepared(name, label, fingerprint_of(samples), self._listener.embed(samples))

        return attempt(label, prepared)

    def keep(self, outcomes: Iterable[Prepared | SpkrecError]) -> None:
        for outcome in outcomes:
            if isinstance(outcome, SpkrecError):
                self._unusable += 1
                self._warn(describe(outcome))
            else:
                self._waiting.put(outcome)

    def add(self, name: str, *audio: Clips, rate: int | None = None, channel: int | None = None) -> None:
        """A lone clip that is unusable raises its error. Among several, it is named and left out."""
        name, clips = checked_name(name), labelled(audio)
        require(clips, f"enrolling '{name}' needs some audio")

        def prepare(clip: tuple[str, Audio]) -> Prepared | SpkrecError:
            label, source = clip
            return self.prepare(name, label, partial(self._listener.loader.load, source, rate, channel))

        outcomes = ordered_map(prepare, clips)
        self.keep(map(raising, outcomes) if len(clips) == 1 else outcomes)

    def _llr(self, recording: Prepared, model: Array) -> float:
        return float(llrs_against(self._recogniser, [recording.embedded], model)[0])

    def _is_another(self, recording: Prepared, llr: float, other_frames: float) -> bool:
        share = min(1, recording.embedded.frames / _AMPLE_FRAMES, other_frames / self._limit.frames)
        return llr < self._limit.llr - _SHORT_MARGIN * (1 - share)

    def _odd_ones(self, recordings: list[Prepared]) -> dict[int, float]:
        """The LLRs of those that are plainly unlike the rest. Of two that differ, neither can be trusted."""
        parts = [self._recogniser.contribution(recording.embedded) for recording in recordings]
        rest = list(range(len(recordings)))
        odd: dict[int, float] = {}
        while len(rest) > 1:
            total = sum(parts[index] for index in rest)
            models = (self._recogniser.model(total - parts[index], len(rest) - 1) for index in rest)
            llrs = {
                index: self._llr(recordings[index], model) for index, model in zip(rest, models, strict=True)
            }
            frames = {index: recordings[index].embedded.frames for index in rest}
            all_frames = sum(frames.values())
            low = [
                index
                for index in sorted(rest, key=llrs.__getitem__)
                if self._is_another(recordings[index], llrs[index], all_frames - frames[index])
            ]
            if not low:
                break
            refused = rest if len(rest) == 2 else low[:1] if len(rest) <= _FEW_RECORDINGS else low
            odd |= {index: llrs[index] for index in refused}
            rest = [index for index in rest if index not in odd]
        return odd

    def _of_one_voice(
        self, recordings: list[Prepared], known: Speaker | None, refusals: list[str]
    ) -> list[Prepared]:
        """A known speaker's recordings are held to the stored voice, and a new one's to each other."""
        name = recordings[0].name
        if known:
            model = self._store.one(name).models[0]
            llrs = llrs_against(self._recogniser, [recording.embedded for recording in recordings], model)
            odd = {
                index: float(llr)
                for index, llr in enumerate(llrs)
                if self._is_another(recordings[index], llr, FRAMES_PER_SECOND * known.seconds)
            }
        else:
            odd = self._odd_ones(recordings)
        for index, llr in sorted(odd.items()):
            cause = f"it is not the voice of the other recordings of '{name}' (LLR {llr:.1f})"
            refusals.append(
                f"{recordings[index].label}: {cause}; to take it all the same, set {named('force')}"
            )
        return [recording for index, recording in enumerate(recordings) if index not in odd]

    def _unheard(
        self, name: str, owners: dict[int, list[str]], force: bool, refusals: list[str]
    ) -> list[Prepared]:
        """The same audio counts once, and under one name."""
        recordings: dict[int, Prepared] = {}
        for recording in self._waiting.get(name):
            own = owners.get(recording.fingerprint, [])
            if name in own or recording.fingerprint in recordings:
                self._warn(f"{recording.label}: '{name}' has this audio already, and it counts once")
            elif own and not force:
                cause = f"this audio is enrolled as '{own[0]}'"
                refusals.append(f"{recording.label}: {cause}; to take it all the same, set {named('force')}")
            else:
                recordings[recording.fingerprint] = recording
        return list(recordings.values())

    def _addition(self, recordings: list[Prepared]) -> Addition:
        seconds = sum(recording.embedded.seconds for recording in recordings)
        total = np.sum(
            [self._recogniser.contribution(recording.embedded) for recording in recordings], axis=0
        )
        fingerprints = [recording.fingerprint for recording in recordings]
        return Addition(Speaker(recordings[0].name, len(recordings), seconds), total, fingerprints)

    def _point_out_lookalikes(self, known: Iterable[str], new: list[str]) -> None:
        if not new:
            return
        seen = {appearance(name): name for name in known}
        for name in new:
            if (other := seen.setdefault(appearance(name), name)) != name:
                cause = "differs only in case, spacing or invisible characters from"
                self._warn(f"the new name {name!r} {cause} {other!r}; they are two speakers")

    def commit(self, *, replace: bool = False, force: bool = False) -> list[Speaker]:
        """The speakers as they then stand. `force` takes audio that seems to be another person's."""
        waiting, known = self._waiting.by_name, {speaker.name: speaker for speaker in self._store.listed()}
        require(
            waiting or not self._unusable, "no recording is usable, for the causes given; nothing is stored"
        )
        stored = self._store.owners(item.fingerprint for items in waiting.values() for item, _ in items)
        replaced = waiting if replace else {}
        owners = {key: [name for name in names if name not in replaced] for key, names in stored.items()}
        additions, unchanged = [], []
        refusals: list[str] = []
        for name in waiting:
            refused = len(refusals)
            recordings = self._unheard(name, owners, force, refusals)
            if recordings and not force:
                recordings = self._of_one_voice(recordings, None if replace else known.get(name), refusals)
            for recording in recordings:
                owners.setdefault(recording.fingerprint, []).append(name)
            if recordings:
                additions.append(self._addition(recordings))
            elif len(refusals) == refused:
                unchanged.append(known[name])
        last = refusals.pop() if refusals and not additions and not unchanged else ""
        for refusal in refusals:
            self._warn(legible(refusal))
        require(not last, last)
        self._point_out_lookalikes(
            known, [item.speaker.name for item in additions if item.speaker.name not in known]
        )
        speakers = self._store.add(additions, self._recogniser.model, replace)
        self._waiting, self._unusable = _Waiting(), 0
        self.taken = sum(item.speaker.recordings for item in additions)
        return speakers + unchanged
