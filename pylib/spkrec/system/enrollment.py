"""Recordings on their way into a system's speakers."""

from spkrec.numerics.arrays import Array
from spkrec.system.audio_loader import Audio, AudioLoader
from spkrec.system.names import checked_name
from spkrec.system.recogniser import Recogniser
from spkrec.system.speakers import Speaker, SpeakerStore


class Enrollment:
    """Nothing is stored until `commit`, which stores everything or nothing."""

    def __init__(self, loader: AudioLoader, recogniser: Recogniser, store: SpeakerStore) -> None:
        self._loader, self._recogniser, self._store = loader, recogniser, store
        self._additions: dict[str, tuple[Speaker, Array]] = {}

    def add(self, name: str, audio: Audio, *, rate: int | None = None, channel: int = -1) -> None:
        name, samples = checked_name(name), self._loader.read(audio, rate, channel)
        self._loader.check(samples)
        before, total = self._additions.get(name, (Speaker(name, 0, 0.0), 0))
        self._additions[name] = (
            Speaker(name, before.recordings + 1, before.seconds + len(samples) / self._loader.rate),
            total + self._recogniser.contribution(samples),
        )

    def commit(self, *, replace: bool = False) -> list[Speaker]:
        speakers = self._store.add(list(self._additions.values()), self._recogniser.model, replace)
        self._additions = {}
        return speakers
