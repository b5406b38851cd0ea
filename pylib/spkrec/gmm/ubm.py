"""Training the universal background model: growth by splitting on a sample, then EM over the corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from spkrec.errors import require
from spkrec.gmm.mixture import Gmm, GmmSums, checked_utterance
from spkrec.numerics.arrays import Array, Entry, evenly_spaced, spans
from spkrec.numerics.devices import BlockSize
from spkrec.numerics.threads import batched, one_blas_thread
from spkrec.numerics.trainer import OnDevice, Sampler, add_sums
from spkrec.settings import Settings, setting

_BLOCK_FRAMES = BlockSize(cpu=8192, gpu=1 << 18)
_LEAST_SAMPLED_UTTERANCES = 1024
_SAMPLED_FRAMES_PER_UTTERANCE = 75
_ITERATIONS_PER_DOUBLING = 3
_SPLIT_DEVIATIONS = 0.2
_STARVED_FRAMES = 3.0
_LEAST_FRAMES_PER_COMPONENT = 10


@dataclass(frozen=True)
class UbmSettings(Settings):
    num_components: int = setting(256, "Gaussians in the mixture", low=1, high=65536)
    sample_frames: int = setting(300, "frames per component in the starting sample", low=10, high=100000)
    sample_iterations: int = setting(4, "EM iterations on that sample, at full size", low=0)
    subsample: int = setting(
        8, "later iterations take every n-th frame, if the data exceeds the sample", low=1
    )
    variance_floor: float = setting(1e-3, "least variance, as a share of the data's", low=0, high=1)
    min_deviation: float = setting(1e-4, "least standard deviation", low=1e-10)
    seed: int = setting(0, "for the directions in which components split", low=0)


@dataclass(frozen=True)
class UbmTraining:
    gmm: Gmm
    least_variances: Array
    stride: int


def _split(gmm: Gmm, size: int, random: np.random.Generator) -> Gmm:
    """Split the heaviest components until there are `size`."""
    while gmm.size < size:
        chosen = np.argsort(-gmm.weights, kind="stable")[: size - gmm.size]
        step = random.choice([-1, 1], (len(chosen), gmm.dimension)) * np.sqrt(gmm.variances[chosen])
        weights, means = gmm.weights.copy(), gmm.means.copy()
        weights[chosen] /= 2
        means[chosen] -= _SPLIT_DEVIATIONS * step
        gmm = Gmm(
            np.append(weights, weights[chosen]),
            np.vstack([means, gmm.means[chosen] + _SPLIT_DEVIATIONS * step]),
            np.vstack([gmm.variances, gmm.variances[chosen]]),
        )
    return gmm


def _checked(entries: Iterable[Entry], size: int = 0) -> Iterator[Array]:
    for key, frames in entries:
        if len(frames):
            size = size or frames.shape[-1]
            yield checked_utterance(key, frames, size)


def _thinned(utterances: Iterable[Array], wanted: int) -> tuple[Array, int]:
    """Up to `wanted` evenly spread frames, in bounded memory, and how many there were in all."""
    kept: list[Array] = []
    stride, held, total = 1, 0, 0
    for frames in utterances:
        kept.append(np.array(frames[-total % stride :: stride], np.float32))
        held, total = held + len(kept[-1]), total + len(frames)
        if held > 2 * wanted:
            kept, stride, held = [np.concatenate(kept)[::2].copy()], 2 * stride, (held + 1) // 2
    require(kept, "there are no frames to train on")
    return np.concatenate(kept)[evenly_spaced(held, wanted)], total


class UbmTrainer(OnDevice):
    def start(self, sample: Sampler, utterances: int, settings: UbmSettings) -> UbmTraining:
        """`utterances` is the size of the whole table, or 0 if that is unknown.

        Components take their random directions in order of weight. So a change in the last bit, by swapping
        two weights, can give as different a mixture as another seed, and no step may depend on the threads.
        """
        size = settings.num_components
        wanted = size * settings.sample_frames
        sampled = max(_LEAST_SAMPLED_UTTERANCES, wanted // _SAMPLED_FRAMES_PER_UTTERANCE)
        frames, seen = _thinned(_checked(sample(sampled)), wanted)
        surplus = max(1, int(seen * max(1, utterances / sampled) / wanted))
        require(
            len(frames) >= size * _LEAST_FRAMES_PER_COMPONENT,
            f"{len(frames)} frames are too few for {size} components, which need "
            f"{_LEAST_FRAMES_PER_COMPONENT} each; give more audio or fewer components",
        )
        mean, variance = frames.mean(axis=0, dtype=np.float64), frames.var(axis=0, dtype=np.float64)
        least = (variance * settings.variance_floor).clip(settings.min_deviation**2)
        gmm = Gmm(np.ones(1), mean[None], np.maximum(variance, least)[None])
        state = UbmTraining(gmm, least, min(settings.subsample, surplus))
        random = np.random.default_rng(settings.seed)
        with one_blas_thread():
            while state.gmm.size < size:
                state = replace(state, gmm=_split(state.gmm, min(size, 2 * state.gmm.size), random))
                # A smaller mixture needs fewer frames.
                enough = max(state.gmm.size * settings.sample_frames, _BLOCK_FRAMES.cpu)
                part = frames[evenly_spaced(len(frames), enough)]
                state = self._iterate(state, part, _ITERATIONS_PER_DOUBLING)
            return self._iterate(state, frames, settings.sample_iterations)

    def _iterate(self, state: UbmTraining, frames: Array, iterations: int) -> UbmTraining:
        blocks = [frames[block] for block in spans(len(frames), self.device.block(_BLOCK_FRAMES))]
        for _ in range(iterations):
            state = self.update(state, self.accumulate(state, blocks))
        return state

    def blocks(self, state: UbmTraining, entries: Iterable[Entry]) -> Iterator[Array]:
        strided = (frames[:: state.stride] for frames in _checked(entries, state.gmm.dimension))
        return map(np.concatenate, batched(strided, self.device.block(_BLOCK_FRAMES), len))

    def accumulate(self, state: UbmTraining, blocks: Iterable[Array]) -> GmmSums:
        nothing = state.gmm.accumulate(np.empty((0, state.gmm.dimension)))
        parts = self.device.map(lambda frames: state.gmm.accumulate(frames, self.device), blocks)
        return add_sums(chain([nothing], parts))

    def update(self, state: UbmTraining, sums: GmmSums) -> UbmTraining:
        """The M-step. A starved component is dropped, and the heaviest one splits to take its place."""
        gmm = state.gmm
        centre, deviation = gmm.units
        moments = sums.moments[sums.moments[:, 0] >= min(_STARVED_FRAMES, sums.moments[:, 0].max())]
        counts = moments[:, :1]
        first, second = np.hsplit(moments[:, 1:] / counts, 2)
        variances = np.maximum((second - first**2) * deviation**2, state.least_variances)
        fed = Gmm(counts[:, 0] / counts.sum(), centre + first * deviation, variances)
        return replace(state, gmm=_split(fed, gmm.size, np.random.default_rng(fed.size)))

    def objective(self, sums: GmmSums) -> float:
        return sums.log_likelihood / sums.frames
