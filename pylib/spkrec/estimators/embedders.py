"""The universal background model, and the two embedders that are built on its statistics."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self, TypeVar

import numpy as np

from spkrec.embedders.ivector import Extractor
from spkrec.embedders.ivector_em import ExtractorSettings, ExtractorTrainer
from spkrec.embedders.supervector_pca import PcaSettings, PcaTrainer, SupervectorPca, with_first_pass
from spkrec.errors import require
from spkrec.estimators.arguments import Utterances, as_entries
from spkrec.estimators.base import Estimator, File, train_by_em
from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.gmm.ubm import UbmSettings, UbmTrainer
from spkrec.io.models import StoredModel, open_model
from spkrec.numerics.arrays import Array, Entry, spread
from spkrec.numerics.em import EmSettings
from spkrec.settings import setting

Reducer = TypeVar("Reducer", Extractor, SupervectorPca)


@dataclass(frozen=True, eq=False)
class Ubm(Estimator[Gmm], EmSettings, UbmSettings):
    """A universal background model: a Gaussian mixture with diagonal covariances.

    Its arguments are the options of `spkrec train-ubm`. Once it is fitted, `model` has `weights` (M,),
    `means` (M, D) and `variances` (M, D).

    Example:
        ubm = spkrec.Ubm(num_components=64).fit(frames)
    """

    def fit(self, frames: Utterances) -> Self:
        """Train on a list with an array (frames, dimensions) for each utterance."""
        entries, trainer = as_entries(frames), UbmTrainer(self.open())
        start = trainer.start(lambda count: spread(entries, count), len(entries), self)
        state, objectives = train_by_em(trainer, start, lambda: entries, self)
        return self._fitted(state.gmm, objectives)

    def log_likelihoods(self, frames: Utterances) -> Array:
        """Each utterance's mean log-likelihood per frame."""
        entries, device = as_entries(frames, self.model.dimension), self.open()
        sums = (self.model.accumulate(matrix.astype(np.float32), device) for _, matrix in entries)
        return np.array([part.log_likelihood / part.frames for part in sums])

    @classmethod
    def load(cls, path: File) -> Self:
        """Open a model from `save`, `spkrec train-ubm` or `spkrec convert-model`."""
        stored = open_model(os.fspath(path), Gmm)
        settings = cls._own(stored.settings)
        settings["num_components"] = stored.model.size  # a converted model stores no settings
        return cls(**settings)._fitted(stored.model)


@dataclass(frozen=True, eq=False)
class _OnUbm:
    """Last among a class's bases, so that `ubm` is its first argument."""

    ubm: Ubm


@dataclass(frozen=True, eq=False)
class _Embedder(Estimator[Reducer], EmSettings, _OnUbm):
    """Frames to Baum-Welch statistics, and those to one vector."""

    _order: ClassVar[int]
    frame_weight: float = setting(1.0, "how many observations a frame counts as", low=1e-6, high=1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(isinstance(self.ubm, Ubm), f"ubm is a spkrec.Ubm, not {type(self.ubm).__name__}")

    def transform(self, frames: Utterances) -> Array:
        """A vector for each utterance's frames: (utterances, rank)."""
        self._require_same_ubm("ubm was fitted again after this model; fit this one again too")
        statistics = self._statistics(as_entries(frames, self.ubm.model.dimension))
        return np.array([vector for _, vector in self.open().holding(self.model).extract(statistics)])

    def _statistics(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """Made as they are needed, since they can be larger than the frames."""
        maker = StatisticsMaker(self.ubm.model, self._order, self.frame_weight, device=self.open())
        return maker.extract(entries)

    def _require_same_ubm(self, message: str) -> None:
        require(self.model.ubm_fingerprint == self.ubm.model.fingerprint, message)

    @classmethod
    def _from_file(cls, stored: StoredModel[Reducer], ubm: Ubm, frame_weight: float | None) -> Self:
        settings = cls._own(stored.settings)
        if frame_weight is not None:
            settings["frame_weight"] = frame_weight
        loaded = cls(ubm, **settings)._fitted(stored.model)
        loaded._require_same_ubm(f"{stored.name} was trained with another UBM than ubm")
        return loaded


@dataclass(frozen=True, eq=False)
class IvectorExtractor(_Embedder[Extractor], ExtractorSettings, _OnUbm):
    """The total variability model, on a fitted `Ubm`.

    Its other arguments are the options of `spkrec train-ivector-extractor`, and `frame_weight`.

    Example:
        vectors = spkrec.IvectorExtractor(ubm, rank=50).fit(frames).transform(frames)
    """

    _order = 1

    def fit(self, frames: Utterances) -> Self:
        """Train on a list with an array (frames, dimensions) for each utterance."""
        entries, trainer = as_entries(frames, self.ubm.model.dimension), ExtractorTrainer(self.open())
        start = trainer.start(lambda count: self._statistics(spread(entries, count)), self.ubm.model, self)
        return self._fitted(*train_by_em(trainer, start, lambda: self._statistics(entries), self))

    @classmethod
    def load(cls, path: File, ubm: Ubm, *, frame_weight: float | None = None) -> Self:
        """Open a model from `save` or `spkrec train-ivector-extractor`, with the UBM that it was trained on.

        For a tool's model, give the `frame_weight` that `spkrec compute-stats` would have.
        """
        return cls._from_file(open_model(os.fspath(path), Extractor), ubm, frame_weight)


@dataclass(frozen=True, eq=False)
class ExtendedSupervector(_Embedder[SupervectorPca], PcaSettings, _OnUbm):
    """Extended supervectors (Wilkinghoff, 2018) on a fitted `Ubm`, standardised and reduced by PCA.

    Its other arguments are the options of `spkrec train-supervector-pca`, and `frame_weight`.

    Example:
        vectors = spkrec.ExtendedSupervector(ubm, rank=100).fit(frames).transform(frames)
    """

    _order = 2

    def fit(self, frames: Utterances) -> Self:
        """Train on a list with an array (frames, dimensions) for each utterance."""
        passes = with_first_pass(self)
        entries, trainer = as_entries(frames, self.ubm.model.dimension), PcaTrainer(self.open())
        start = trainer.start(self._statistics(entries[:1]), self.ubm.model, self)
        state, objectives = train_by_em(trainer, start, lambda: self._statistics(entries), passes)
        return self._fitted(state.result(), objectives[1:])

    @classmethod
    def load(cls, path: File, ubm: Ubm, *, frame_weight: float | None = None) -> Self:
        """Open a model from `save` or `spkrec train-supervector-pca`, with the UBM that it was trained on.

        For a tool's model, give the `frame_weight` that `spkrec compute-stats` would have.
        """
        return cls._from_file(open_model(os.fspath(path), SupervectorPca), ubm, frame_weight)
