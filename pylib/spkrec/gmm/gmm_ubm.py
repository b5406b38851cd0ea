"""GMM-UBM: speakers' adapted mixtures, scored against the UBM over each frame's top components."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from spkrec.errors import require
from spkrec.gmm.adaptation import MapSettings, adapt
from spkrec.gmm.mixture import Gmm, checked_utterance
from spkrec.gmm.statistics import checked_statistics
from spkrec.numerics.arrays import Array, Entry, spans
from spkrec.numerics.threads import batched, ordered_map

_BLOCK_FRAMES = 2048
_BLOCK_SPEAKERS = 384
_CACHED_FRAMES = 64
_LEAST_EXPONENT = -30.0


@dataclass(frozen=True)
class SpeakerGmms:
    ubm: Gmm
    speakers: tuple[str, ...]  # sorted; with those whose every utterance was lost
    enrolled: Array  # indices into `speakers` of those that have a mixture
    coefficients: Array  # (M, 1 + 2D, enrolled): log(w·N(x)) is their product with `ubm.expand(x)`

    def _top_components(self, expanded: Array, top: int) -> tuple[Array, Array]:
        """The UBM's best components (top, frames), and each frame's log-likelihood over them."""
        joint = np.ascontiguousarray(self.ubm.joint_log_likelihoods(expanded).T)
        frames = np.arange(len(joint))
        chosen, values = np.empty((top, len(joint)), np.intp), np.empty((top, len(joint)), np.float32)
        for place in range(top):  # a few passes of argmax beat one partition
            chosen[place] = joint.argmax(axis=1)
            values[place] = joint[frames, chosen[place]]
            joint[frames, chosen[place]] = -np.inf
        return chosen, _log_sum_exp(values)

    def frame_scores(self, expanded: Array, top: int) -> Array:
        """log p(x | speaker) − log p(x | UBM): (frames, enrolled).

        Frames are grouped by component, so that each component takes one product for all the speakers.
        """
        chosen, background = self._top_components(expanded, min(top, self.ubm.size))
        order = np.argsort(chosen, axis=None, kind="stable")
        starts = np.append(0, np.bincount(chosen.ravel(), minlength=self.ubm.size).cumsum()).tolist()
        grouped, position = expanded[order % len(expanded)], np.argsort(order).reshape(chosen.shape)
        scores = np.empty((len(expanded), len(self.enrolled)), np.float32)
        for speakers in spans(len(self.enrolled), _BLOCK_SPEAKERS):
            joint = np.empty((len(grouped), speakers.stop - speakers.start), np.float32)
            for component, coefficients in enumerate(self.coefficients):
                rows = slice(starts[component], starts[component + 1])
                np.matmul(grouped[rows], coefficients[:, speakers], out=joint[rows])
            for frames in spans(len(expanded), _CACHED_FRAMES):
                scores[frames, speakers] = _log_sum_exp(joint.take(position[:, frames], axis=0))
        scores -= background[:, None]
        return scores

    def score(self, entries: Iterable[Entry], top: int) -> Iterator[Entry]:
        """For each utterance's frames, the mean log-likelihood ratio of every enrolled speaker."""

        def score_batch(batch: list[Entry]) -> list[Entry]:
            parts = [self.ubm.expand(checked_utterance(*entry, self.ubm.dimension)) for entry in batch]
            lengths = np.array([len(part) for part in parts])
            expanded, owner = np.concatenate(parts), np.repeat(np.arange(len(parts)), lengths)
            totals = np.zeros((len(parts), len(self.enrolled)))
            for block in spans(len(expanded), 2 * _BLOCK_FRAMES):
                owns = (owner[block] == np.arange(len(parts))[:, None]).astype(np.float32)
                totals += owns @ self.frame_scores(expanded[block], top)
            return list(zip((key for key, _ in batch), totals / lengths[:, None], strict=True))

        for scored in ordered_map(score_batch, batched(entries, _BLOCK_FRAMES, lambda entry: len(entry[1]))):
            yield from scored


def _log_sum_exp(terms: Array) -> Array:
    """Over the first axis. It overwrites its argument."""
    peak = terms.max(axis=0)
    terms -= peak
    np.exp(terms.clip(_LEAST_EXPONENT, 0, out=terms), out=terms)
    total: Array = peak + np.log(terms.sum(axis=0))
    return total


def _coefficients(ubm: Gmm, statistics: Array, settings: MapSettings) -> Array:
    (weights,), (offsets,), (ratios,) = adapt(ubm, statistics[None], settings)
    means, variances = ubm.standard
    return ubm.coefficients(weights, means + offsets * np.sqrt(variances), ratios * variances)


def enroll(
    ubm: Gmm, entries: Iterable[Entry], speaker_of: Mapping[str, str], settings: MapSettings
) -> SpeakerGmms:
    """Adapt the UBM to the pooled statistics of each speaker's utterances."""
    pooled: dict[str, Array] = {}
    shape = (ubm.size, ubm.dimension)
    for key, statistics in checked_statistics(entries, ubm.fingerprint, shape, settings.order):
        pooled[speaker_of[key]] = pooled.get(speaker_of[key], 0) + statistics
    require(pooled, "there are no statistics to enrol from")
    speakers = tuple(sorted(set(speaker_of.values())))
    enrolled = np.flatnonzero([name in pooled for name in speakers])
    coefficients = np.empty((ubm.size, 1 + 2 * ubm.dimension, len(enrolled)), np.float32)
    for column, index in enumerate(enrolled):
        coefficients[..., column] = _coefficients(ubm, pooled.pop(speakers[index]).astype(float), settings)
    return SpeakerGmms(ubm, speakers, enrolled, coefficients)
