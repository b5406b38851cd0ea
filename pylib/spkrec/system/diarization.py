"""Who spoke when in a user's recording, and which of them are enrolled."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from spkrec.diarization.embedding import detect_speech, embed_windows
from spkrec.diarization.grouping import group_by_voice, require_groupable
from spkrec.diarization.resegmentation import find_turns
from spkrec.diarization.settings import DiarizationSettings, GroupingSettings
from spkrec.diarization.turns import Turn, alone, talking_time
from spkrec.diarization.windows import sliding_windows
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.errors import NoSpeechError, SpkrecError, require, some
from spkrec.features.network_front_end import NetworkFrontEnd
from spkrec.features.pieces import Samples
from spkrec.features.speech_detector import RATE
from spkrec.io.rttm import as_field, rttm_lines
from spkrec.io.samples import spliced, transformed
from spkrec.system.audio_sources import Audio
from spkrec.system.decision import Decision
from spkrec.system.enrollment import Enrollment
from spkrec.system.listener import Listener, raising
from spkrec.system.names import checked_name
from spkrec.system.recogniser import Branch, Embedded

# It passes on the items, of which it is told the number and the unit.
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]


class Talker(NamedTuple):
    """`speaker` is an enrolled name if `enrolled`, and otherwise speaker1, speaker2 and so on."""

    speaker: str
    seconds: float
    enrolled: bool = False
    llr: float | None = None  # for that name, where it was recognised


@dataclass(frozen=True)
class Diarization:
    """Turns in order of time, and speakers as they first speak. Without speech, both are empty."""

    duration: float
    turns: tuple[Turn, ...]
    speakers: tuple[Talker, ...]

    def rttm(self, recording: str) -> str:
        """RTTM's lines, with this file id."""
        return "".join(f"{line}\n" for line in rttm_lines(recording, self.turns))


def _turns(
    samples: Samples, network: Branch, settings: DiarizationSettings, progress: Progress | None
) -> list[Turn]:
    front_end, embedder = network.front_end, network.embedder
    assert isinstance(front_end, NetworkFrontEnd) and front_end.detector
    assert isinstance(embedder, OnnxEmbedder)
    windows = sliding_windows(detect_speech(samples, front_end.detector))
    embedded = embed_windows(samples, windows, front_end, embedder)
    embeddings = np.array([*(progress(embedded, len(windows), "windows") if progress else embedded)])
    return find_turns(windows, embeddings, settings)


class Conversation:
    """A recording at 16 kHz and its turns, whose speakers may then be given names."""

    def __init__(
        self, samples: Samples, network: Branch, settings: DiarizationSettings, progress: Progress | None
    ) -> None:
        self._samples = samples
        self._turns = _turns(samples, network, settings, progress)
        self._seconds = {key: round(seconds, 2) for key, seconds in talking_time(self._turns).items()}
        self._named: dict[str, Talker] = {}

    def _speech_of(self, key: str, rate: int) -> Samples:
        """All that a speaker says while nobody else does."""
        stretches = [slice(round(start * RATE), round(end * RATE)) for start, end in alone(key, self._turns)]
        if not stretches:
            raise NoSpeechError("they never speak alone")
        speech = spliced(self._samples, stretches)
        if rate == RATE:
            return speech
        import soxr

        return transformed(speech, lambda piece: soxr.resample(piece.astype(np.float32), RATE, rate))

    def _talkers(self, enrolled: Collection[str]) -> dict[str, Talker]:
        # Someone may be enrolled as speaker1, and a stranger must not pass for them.
        labels = (label for number in count(1) if (label := f"speaker{number}") not in enrolled)
        return {
            key: self._named.get(key) or Talker(next(labels), self._seconds[key]) for key in self._seconds
        }

    def recognise(self, listener: Listener, decide: Callable[[list[Embedded]], list[Decision]]) -> None:
        """Each speaker is decided on as `identify` does. Of two who would get one name, the likelier does."""
        claims = []
        for key, seconds in self._seconds.items():
            try:
                (decision,) = decide([listener.embed(self._speech_of(key, listener.loader.rate))])
            except NoSpeechError:
                continue  # too little to tell, so they stay unnamed
            if decision.name is not None:
                claims.append((decision.llr, key, Talker(decision.name, seconds, True, decision.llr)))
        # The likeliest comes last. Names that differ only in their white space are one name in RTTM.
        winners = {as_field(talker.speaker): (key, talker) for _, key, talker in sorted(claims)}
        self._named = dict(winners.values())

    def enroll(
        self,
        names: Mapping[str, str],
        enrolled: Collection[str],
        enrollment: Enrollment,
        rate: int,
        force: bool,
    ) -> None:
        """`names` maps speakers, as `result` would call them now, to their names."""
        key_of = {talker.speaker: key for key, talker in self._talkers(enrolled).items()}
        heard = f"its speakers are {some([*key_of], 10)}" if key_of else "it has no speech"
        added = {}
        for label, name in names.items():
            require(label in key_of, f"there is no {label} to enrol: {heard}")
            key = key_of[label]
            added[key] = Talker(checked_name(name), self._seconds[key], enrolled=True)
        fields = [as_field(talker.speaker) for talker in (self._named | added).values()]
        for label, talker in zip(names, added.values(), strict=True):
            is_unique = fields.count(as_field(talker.speaker)) == 1
            require(
                is_unique,
                f"two speakers would be '{talker.speaker}'; if they are one, ask for fewer speakers",
            )
            speech = partial(self._speech_of, key_of[label], rate)
            enrollment.keep([raising(enrollment.prepare(talker.speaker, label, speech))])
        taken = {speaker.name for speaker in enrollment.commit(force=force)}
        self._named |= {key: talker for key, talker in added.items() if talker.speaker in taken}

    def result(self, enrolled: Collection[str]) -> Diarization:
        talkers = self._talkers(enrolled)
        turns = (turn._replace(speaker=talkers[turn.speaker].speaker) for turn in self._turns)
        return Diarization(len(self._samples) / RATE, tuple(turns), tuple(talkers.values()))


def group_clips(
    network: Listener,
    clips: list[tuple[str, Audio]],
    rate: int | None,
    channel: int | None,
    settings: GroupingSettings,
    progress: Progress | None,
) -> list[str | SpkrecError]:
    """For clips with their labels, each one's group or error."""
    require_groupable(len(clips), settings)
    embedded = network.embed_each(clips, rate, channel)
    outcomes = [*(progress(embedded, len(clips), "files") if progress else embedded)]
    vectors = [outcome.vectors[0] for outcome in outcomes if isinstance(outcome, Embedded)]
    groups = iter(group_by_voice(np.vstack(vectors), settings) if vectors else [])
    return [next(groups) if isinstance(outcome, Embedded) else outcome for outcome in outcomes]
