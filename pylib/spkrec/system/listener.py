"""Audio of any length, and any number of clips, to embeddings."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from spkrec.errors import NoSpeechError, SpkrecError, error_context
from spkrec.features.pieces import PIECE_SAMPLES, Piece, Samples, is_long, pieces
from spkrec.numerics.threads import ordered_map
from spkrec.system.audio_loader import AudioLoader
from spkrec.system.audio_sources import Audio
from spkrec.system.recogniser import Embedded, Recogniser, averaged

Result = TypeVar("Result")


def attempt(label: str, function: Callable[[], Result]) -> Result | SpkrecError:
    """Bad input's error, which opens with the label, is given back so that other clips can go on."""
    try:
        with error_context(label):
            return function()
    except SpkrecError as error:
        return error.with_traceback(None)
    except MemoryError:
        return SpkrecError(f"{label}: out of memory")


def raising(outcome: Result | SpkrecError) -> Result:
    if isinstance(outcome, SpkrecError):
        raise outcome
    return outcome


class Listener(NamedTuple):
    loader: AudioLoader
    recogniser: Recogniser

    def embed_stretch(self, samples: Samples) -> Embedded:
        """Long audio is embedded a piece at a time, on the granted threads, and so takes little memory."""
        if not is_long(samples):
            self.loader.check_speech(whole := samples[:])
            return self.recogniser.embed(whole)

        def embed_piece(piece: Piece) -> Embedded | None:
            try:
                return self.embed_stretch(samples[piece.padded])
            except NoSpeechError:
                return None

        parts = list(filter(None, ordered_map(embed_piece, pieces(len(samples), PIECE_SAMPLES, 0))))
        if not parts:
            raise NoSpeechError("no speech in any part of it")
        return averaged(parts)._replace(seconds=len(samples) / self.loader.rate)

    def embed(self, samples: Samples) -> Embedded:
        """A whole recording. One with no speech is refused for that, whatever its bandwidth."""
        embedded = self.embed_stretch(samples)
        self.loader.check_bandwidth(samples)
        return embedded

    def embed_each(
        self, clips: list[tuple[str, Audio]], rate: int | None, channel: int | None
    ) -> Iterator[Embedded | SpkrecError]:
        """For clips with their labels, in order, on the granted threads."""

        def embed_clip(clip: tuple[str, Audio]) -> Embedded | SpkrecError:
            label, audio = clip
            return attempt(label, lambda: self.embed(self.loader.load(audio, rate, channel)))

        return ordered_map(embed_clip, clips)
