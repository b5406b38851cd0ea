"""Samples to the frames that models see: features, deltas, normalisation, and then only the voiced frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from spkrec.errors import NoSpeechError
from spkrec.features.cmvn import CmvnSettings, normalise
from spkrec.features.deltas import DeltaSettings, add_deltas
from spkrec.features.fbank import log_fbank
from spkrec.features.glomm import PulseSettings, glomm
from spkrec.features.mfcc import mfcc
from spkrec.features.pieces import (
    LONG_FRAMES,
    Samples,
    analyse_each,
    in_pieces,
    is_long,
    normalise_in_place,
    select_in_place,
)
from spkrec.features.pitch import pitch
from spkrec.features.plp import PlpSettings, plp
from spkrec.features.pncc import pncc
from spkrec.features.rcc import RootSettings, rcc
from spkrec.features.spectrum import Frames
from spkrec.features.ssc import ssc
from spkrec.features.tones import without_tones
from spkrec.features.vad import voiced_frames
from spkrec.numerics.arrays import Array
from spkrec.settings import setting

FEATURES: dict[str, Callable[[Samples, "FrontEnd"], Frames]] = {
    "mfcc": in_pieces(mfcc),
    "fbank": in_pieces(log_fbank),
    "rcc": rcc,
    "pncc": pncc,
    "plp": in_pieces(plp),
    "ssc": in_pieces(ssc),
    "glomm": glomm,
    "pitch": in_pieces(pitch),
}
# Each row of these depends on its own frame alone.
_PER_FRAME = ("mfcc", "fbank", "plp")


def _select(frames: Array, kept: Array) -> Array:
    return frames.compress(kept, axis=0)


@dataclass(frozen=True)
class FrontEnd(CmvnSettings, DeltaSettings, RootSettings, PulseSettings, PlpSettings):
    feature: str = setting("mfcc", "kind of feature", choices=tuple(FEATURES))
    vad: bool = setting(True, "keep only the frames that the energy detector calls speech")
    cmn_voiced: bool = setting(False, "take means over those frames alone, rather than as Kaldi does")
    min_frames: int = setting(5, "an utterance with fewer frames of speech is lost", low=1)
    cut_tones: bool = setting(False, "first cut out beeps, from utterances of up to 17 minutes at 16 kHz")

    def extract(self, utterances: Sequence[Samples]) -> list[Array]:
        return list(map(self.finish, self.analyse(utterances)))

    def analyse(self, utterances: Sequence[Samples]) -> list[Frames]:
        """The part that utterances share."""
        if self.cut_tones:
            utterances = [item if is_long(item) else without_tones(item[:], self.rate) for item in utterances]
        return analyse_each(utterances, self, FEATURES[self.feature], self.feature in _PER_FRAME)

    def finish(self, raw: Frames) -> Array:
        """The values of a long utterance may be written over."""
        values, log_energy = raw
        voiced = voiced_frames(log_energy, self)
        # Silence is no speaker's, even when every frame is to be kept.
        if (count := int(voiced.sum())) < self.min_frames:
            cause = "silent" if count == 0 and len(voiced) else "too short"
            raise NoSpeechError(f"{cause}: {count} of {len(voiced)} frames hold speech")
        frames = add_deltas(values, self)
        is_long = len(frames) > LONG_FRAMES
        select = select_in_place if is_long else _select
        centre = normalise_in_place if is_long else normalise
        if self.vad and self.cmn_voiced:
            return centre(select(frames, voiced), self)
        frames = centre(frames, self)
        return select(frames, voiced) if self.vad else frames
