"""Samples to the frames that models see: features, deltas, normalisation, and then only the voiced frames."""

from collections.abc import Callable
from dataclasses import dataclass

from spkrec.errors import NoSpeechError
from spkrec.features.cmvn import CmvnSettings, normalise
from spkrec.features.deltas import DeltaSettings, add_deltas
from spkrec.features.fbank import log_fbank
from spkrec.features.glomm import PulseSettings, glomm
from spkrec.features.mfcc import mfcc
from spkrec.features.pitch import pitch
from spkrec.features.plp import PlpSettings, plp
from spkrec.features.rcc import RootSettings, rcc
from spkrec.features.spectrum import Frames, in_one_pass
from spkrec.features.ssc import ssc
from spkrec.features.vad import voiced_frames
from spkrec.numerics.arrays import Array
from spkrec.settings import setting

FEATURES: dict[str, Callable[[Array, "FrontEnd"], Frames]] = {
    "mfcc": mfcc,
    "fbank": log_fbank,
    "rcc": rcc,
    "plp": plp,
    "ssc": ssc,
    "glomm": glomm,
    "pitch": pitch,
}
# Each row of these depends on its own frame alone.
_PER_FRAME = ("mfcc", "fbank", "plp")


@dataclass(frozen=True)
class FrontEnd(CmvnSettings, DeltaSettings, RootSettings, PulseSettings, PlpSettings):
    feature: str = setting("mfcc", "kind of feature", choices=tuple(FEATURES))
    vad: bool = setting(True, "keep only the frames that the energy detector calls speech")
    cmn_voiced: bool = setting(False, "take means over those frames alone, rather than as Kaldi does")
    min_frames: int = setting(5, "an utterance with fewer frames of speech is lost", low=1)

    def extract(self, utterances: list[Array]) -> list[Array]:
        return list(map(self.finish, self.analyse(utterances)))

    def analyse(self, utterances: list[Array]) -> list[Frames]:
        """The part that utterances share."""

        def compute(samples: Array) -> Frames:
            return FEATURES[self.feature](samples, self)

        if self.feature in _PER_FRAME:
            return in_one_pass(utterances, self, compute)
        return list(map(compute, utterances))

    def finish(self, raw: Frames) -> Array:
        values, log_energy = raw
        voiced = voiced_frames(log_energy, self)
        # Silence is no speaker's, even when every frame is to be kept.
        if (count := int(voiced.sum())) < self.min_frames:
            cause = "silent" if count == 0 and len(voiced) else "too short"
            raise NoSpeechError(f"{cause}: {count} of {len(voiced)} frames hold speech")
        if self.vad and self.cmn_voiced:
            return normalise(add_deltas(values, self).compress(voiced, axis=0), self)
        frames = normalise(add_deltas(values, self), self)
        return frames.compress(voiced, axis=0) if self.vad else frames
