"""Audio of any length, and any number of clips, to embeddings."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from spkrec.errors import NoSpeechError, SpkrecError, error_context
from spkrec.features.decoys import make_decoys
from spkrec.features.pieces import PIECE_SAMPLES, Piece, Samples, is_long, pieces
from spkrec.features.tones import without_tones
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import ordered_map
from spkrec.system.audio_loader import AudioLoader
from spkrec.system.audio_sources import Audio
from spkrec.system.recogniser import Embedded, Recogniser, averaged

Result = TypeVar("Result")

_MOST_DECOY_SECONDS = 120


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
    """A test needs its `pieces`, and may need `decoys`; a recording to enrol needs neither."""

    loader: AudioLoader
    recogniser: Recogniser
    pieces: bool = False
    decoys: bool = False

    def _embed_decoys(self, samples: Array) -> list[Embedded]:
        """Of long audio, from its loudest part."""
        rate, decoys = self.loader.rate, []
        parts = np.array_split(samples, -(-len(samples) // (_MOST_DECOY_SECONDS * rate)))
        for decoy in make_decoys(max(parts, key=np.std), rate):
            with suppress(NoSpeechError):  # a faster one may be too short
                decoys.append(self.recogniser.embed(decoy))
        return decoys

    def _embed_held(self, samples: Array) -> Embedded:
        """A pretrained system's front end keeps tones out by itself."""
        kept = samples if self.loader.is_pretrained else without_tones(samples, self.loader.rate)
        try:
            self.loader.check_speech(kept)
        except NoSpeechError:
            if len(kept) < len(samples):
                raise NoSpeechError("no speech: it is a steady noise or tone") from None
            raise
        embedded = self.recogniser.embed(kept, with_pieces=self.pieces)
        decoys = self._embed_decoys(kept) if self.decoys else []
        return embedded._replace(seconds=len(samples) / self.loader.rate, decoys=decoys)

    def embed_stretch(self, samples: Samples) -> Embedded:
        """Long audio is embedded a piece at a time, on the granted threads, and so takes little memory."""
        if not is_long(samples):
            return self._embed_held(samples[:])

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
