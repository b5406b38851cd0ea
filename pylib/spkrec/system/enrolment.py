"""Recordings on their way into a system's speakers."""

from spkrec.arrays import Array
from spkrec.system.listening import Audio, Ear
from spkrec.system.names import checked_name
from spkrec.system.recogniser import Recogniser
from spkrec.system.speakers import Speaker, SpeakerStore


class Enrolment:
    """Nothing is stored until `commit`, which stores everything or nothing."""

    def __init__(self, ear: Ear, recogniser: Recogniser, store: SpeakerStore) -> None:
        self._ear, self._recogniser, self._store = ear, recogniser, store
        self._additions: dict[str, tuple[Speaker, Array]] = {}

    def add(self, name: str, audio: Audio, *, rate: int | None = None, channel: int = -1) -> None:
        name, samples = checked_name(name), self._ear.read(audio, rate, channel)
        self._ear.check(samples)
        before, total = self._additions.get(name, (Speaker(name, 0, 0.0), 0))
        self._additions[name] = (
            Speaker(name, before.recordings + 1, before.seconds + len(samples) / self._ear.rate),
            total + self._recogniser.contribution(samples),
        )

    def commit(self, *, replace: bool = False) -> list[Speaker]:
        speakers = self._store.add(list(self._additions.values()), self._recogniser.model, replace)
        self._additions = {}
        return speakers
