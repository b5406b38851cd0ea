"""Training the i-vector extractor by EM with minimum divergence, from a randomised SVD."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrec.embedders.ivector import UTTERANCES_PER_TASK, Extractor, Posteriors, as_rows, matrix_batches
from spkrec.errors import require
from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import checked_statistics
from spkrec.limits import named
from spkrec.numerics.arrays import Array, Entry, spans
from spkrec.numerics.cholesky import refusing_indefinite
from spkrec.numerics.devices import BlockSize, to_host
from spkrec.numerics.linalg import add_to_diagonals, descending_eigen, orthonormal_basis, unpack
from spkrec.numerics.threads import batched
from spkrec.numerics.trainer import OnDevice, Sampler
from spkrec.settings import Settings, setting

MAX_MODEL_BYTES = 32 << 30
_BLOCK_BYTES = BlockSize(cpu=384 << 20, gpu=1 << 30)
_MOST_BLOCK_UTTERANCES = BlockSize(cpu=512, gpu=1024)
_SAMPLE_BYTES = 256 << 20
_TASK_CELLS = BlockSize(cpu=1 << 21, gpu=1 << 26)
_LEAST_SAMPLED_UTTERANCES = 1024
_POWER_ITERATIONS = 1
_OVERSAMPLING = 20
_START_RELEVANCE = 4.0


@dataclass(frozen=True)
class ExtractorSettings(Settings):
    rank: int = setting(100, "dimension of the i-vectors", low=1, high=4096)
    seed: int = setting(0, "for the randomised SVD that EM starts from", low=0)


@dataclass(frozen=True)
class ExtractorSums:
    weighted_moments: Array  # Σ n_c·E[wwᵀ], packed: (M, R(R+1)/2)
    cross: Array  # Σ f·E[w]ᵀ: (M, D, R)
    moments: Array  # Σ E[wwᵀ], packed
    log_evidence: float
    frames: float
    utterances: int


def _principal_loadings(rows: Array, rank: int, random: np.random.Generator) -> Array:
    """The rows' leading directions (dimensions, at most rank), each scaled by its deviation."""
    left = random.standard_normal((len(rows), min(len(rows), rank + _OVERSAMPLING)), np.float32)
    for _ in range(_POWER_ITERATIONS):
        left = orthonormal_basis(rows @ orthonormal_basis(rows.T @ left))
    projected = rows.T @ left
    _, rotation = descending_eigen((projected.T @ projected).astype(np.float64))
    loadings: Array = projected @ (rotation[:, :rank] / np.sqrt(len(rows))).astype(np.float32)
    return loadings


class ExtractorTrainer(OnDevice):
    def start(self, sample: Sampler, ubm: Gmm, settings: ExtractorSettings) -> Extractor:
        """PCA of MAP-adapted supervectors, each component weighted by its share of the frames."""
        rank, (components, size) = settings.rank, ubm.means.shape
        require(
            rank <= components * size,
            f"{named('rank', rank)} is more than the supervector's {components * size}",
        )
        needed = 6 * components * rank**2
        require(needed <= MAX_MODEL_BYTES, f"these sizes need {needed >> 30} GiB, and the limit is 32 GiB")
        wanted = max(2 * rank, _SAMPLE_BYTES // (4 * components * size))
        importance = np.sqrt(ubm.weights * components).astype(np.float32)[:, None]
        entries = sample(min(wanted, max(_LEAST_SAMPLED_UTTERANCES, 10 * rank)))
        statistics = [
            matrix for _, matrix in checked_statistics(entries, ubm.fingerprint, (components, size))
        ]
        require(any(matrix[:, 1:].any() for matrix in statistics), "there are no statistics to train on")
        rows = as_rows(statistics)
        del statistics
        scales = importance / (rows[:, :components, None] + _START_RELEVANCE)
        adapted = rows[:, components:].reshape(-1, components, size) * scales
        random = np.random.default_rng(settings.seed)
        found = _principal_loadings(adapted.reshape(len(rows), -1), rank, random)
        spare = random.standard_normal((len(found), rank - found.shape[1]), np.float32) * found[:, -1].std()
        loadings = np.hstack([found, spare]).reshape(components, size, rank) / importance[:, :, None]
        del adapted
        guess = Extractor(loadings, ubm.fingerprint)
        # MAP shrinks the supervectors, so these loadings are too small. One iteration scales them.
        parts = (rows[part] for part in spans(len(rows), self.device.block(_MOST_BLOCK_UTTERANCES)))
        return self.update(guess, self.accumulate(guess, parts))

    def blocks(self, state: Extractor, entries: Iterable[Entry]) -> Iterator[Array]:
        components, size, rank = state.loadings.shape
        fitting = self.device.block(_BLOCK_BYTES) // (4 * (components * size + rank**2 // 2))
        pair = 2 * UTTERANCES_PER_TASK.cpu  # a task for each of two threads
        count = min(max(1, fitting // pair) * pair, self.device.block(_MOST_BLOCK_UTTERANCES))
        return map(as_rows, batched((matrix for _, matrix in state.checked(entries)), count, lambda _: 1))

    def accumulate(self, state: Extractor, blocks: Iterable[Array]) -> ExtractorSums:
        """Threads share out a block's utterances to infer, then the components to add to."""
        device, xp = self.device, self.device.xp
        state, (components, size, rank) = device.holding(state), state.loadings.shape
        weighted, cross = device.zeros(*state.products.shape), device.zeros(components * size, rank)
        moments = device.zeros(rank * (rank + 1) // 2)
        log_evidence, frames, utterances = 0.0, 0.0, 0
        held = device.empty(0, len(moments))  # reused, since fresh pages cost more than a copy
        width = max(256, min(device.block(_TASK_CELLS) // components, len(moments) // 4))
        height = max(256, min(device.block(_TASK_CELLS) // rank, len(cross) // 8))

        def infer(rows: Array, part: slice) -> Posteriors:
            return state.posteriors(rows[part], second_moments=True, out=held[part])

        def add_product(task: tuple[Array, Array, Array]) -> None:
            total, left, right = task
            total += left.T @ right

        for rows in map(device.put, blocks):
            if len(held) < len(rows):
                held = device.empty(len(rows), len(moments))
            tasks = spans(len(rows), device.block(UTTERANCES_PER_TASK))
            parts = list(device.map(partial(infer, rows), tasks))
            means = xp.concat([part.means for part in parts])
            log_evidence += sum(part.log_evidence for part in parts)
            counts, first, second = rows[:, :components], rows[:, components:], held[: len(rows)]
            products = [(cross[part], first[:, part], means) for part in spans(len(cross), height)]
            products += [(weighted[:, part], counts, second[:, part]) for part in spans(len(moments), width)]
            device.for_each(add_product, products)
            moments += xp.sum(second, axis=0)
            frames, utterances = frames + float(xp.sum(counts, dtype=xp.float64)), utterances + len(rows)
        return ExtractorSums(
            weighted, cross.reshape(-1, size, rank), moments, log_evidence, frames, utterances
        )

    def update(self, state: Extractor, sums: ExtractorSums) -> Extractor:
        """T_c = C_c·A_c⁻¹; then the prior's spread, ΣE[wwᵀ]/N, moves into T (minimum divergence)."""
        device, xp, rank = self.device, self.device.xp, state.rank
        sums = device.holding(sums)
        with refusing_indefinite(
            device, "some statistics are too far from the UBM to come from its features"
        ):
            spread = xp.linalg.cholesky(unpack(sums.moments[None], rank)[0] / sums.utterances)
        loadings = device.empty(*state.loadings.shape)

        def solve(block: slice) -> None:
            normal = unpack(sums.weighted_moments[block], rank)
            # A component that saw no frames gets zero loadings, not a singular system.
            add_to_diagonals(normal, 1e-6)
            loadings[block] = xp.linalg.solve(normal, sums.cross[block].mT).mT @ spread

        device.for_each(solve, matrix_batches(len(loadings), rank, device))
        return Extractor(to_host(loadings), state.ubm_fingerprint)

    def objective(self, sums: ExtractorSums) -> float:
        return sums.log_evidence / sums.frames
