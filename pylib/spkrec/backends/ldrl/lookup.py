"""LDRL's lookup table: a fixed description of each speaker."""

from dataclasses import dataclass

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.errors import require
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.settings import Settings, setting

# A mean this small beside its frames is what rounding leaves after mean normalisation.
_ROUNDING = 1e-4


@dataclass(frozen=True)
class LookupSettings(Settings):
    exemplars: int = setting(0, "utterances to draw from each speaker; 0 takes all", low=0)
    standardise: bool = setting(True, "give each column mean 0 and variance 1 across speakers")
    seed: int = setting(0, "for drawing the exemplars", low=0)


def mean_frame(frames: Array) -> Array:
    """A vector counts as one frame."""
    require(frames.size, "it has no frames")
    mean: Array = np.atleast_2d(frames).mean(axis=0, dtype=np.float64)
    require(
        np.abs(mean).max() > _ROUNDING * np.abs(frames).max(),
        f"its mean is zero, so the table would be too; compute the features with {named('cmn', 'none')}",
    )
    return mean


def lookup_table(utterances: LabelledEmbeddings, settings: LookupSettings) -> Array:
    """(speakers, k), from each utterance's mean frame."""
    require(len(utterances.speakers) > 1, "a lookup table needs at least two speakers")
    random = np.random.default_rng(settings.seed)
    keys = utterances.keys or range(len(utterances.labels))
    by_speaker = np.lexsort((np.array(keys), utterances.labels))
    table = np.array(
        [
            utterances.vectors[random.permutation(own)[: settings.exemplars or None]].mean(
                axis=0, dtype=float
            )
            for own in np.split(by_speaker, np.cumsum(utterances.counts)[:-1])
        ]
    )
    varies = np.ptp(table, axis=0) > 1e-6 * np.abs(table).max(axis=0)
    require(varies.any(), "every speaker has the same entry")
    if settings.standardise:
        table = (table - table.mean(axis=0)) / np.where(varies, table.std(axis=0), np.inf)
    return table
