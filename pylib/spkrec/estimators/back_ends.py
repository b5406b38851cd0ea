"""Back ends: vectors to scores."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from spkrec.backends.back_end import BackEnd, BackEndSettings, CohortSettings, train_back_end
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.ldrl.lookup import LookupSettings, lookup_table, mean_frame
from spkrec.backends.ldrl.model import Ldrl as LdrlScorer
from spkrec.backends.ldrl.training import LdrlSettings, train_ldrl
from spkrec.backends.plda import Plda as PldaScorer
from spkrec.backends.transforms import Transform, TransformSettings
from spkrec.errors import error_context, require
from spkrec.estimators.arguments import Speakers, Utterances, as_entries, as_matrix, with_speakers
from spkrec.estimators.base import Estimator, File
from spkrec.io.model_kinds import kind_of
from spkrec.io.models import StoredModel, open_model
from spkrec.numerics.arrays import Array, spans
from spkrec.scoring.scores import Scoring
from spkrec.settings import same_setting


@dataclass(frozen=True, eq=False)
class _BackEnd(Estimator[BackEnd], CohortSettings):
    _method: ClassVar[str]

    def fit(self, vectors: ArrayLike, speakers: Speakers) -> Self:
        """Train on vectors (utterances, dimensions) and each one's speaker, a name or a number."""
        data = _training_set(vectors, speakers)
        shared = {item.name for item in fields(BackEndSettings)}
        settings = BackEndSettings(
            **{name: value for name, value in self._settings().items() if name in shared}
        )
        return self._fitted(self.normalising(train_back_end(data, settings), data))

    def score(self, enroll_vectors: ArrayLike, enroll_speakers: Speakers, test_vectors: ArrayLike) -> Array:
        """(tests, speakers), with the speakers in the order of `sorted(set(enroll_speakers))`.

        A speaker is enrolled from all of their vectors. A higher score means more alike.
        """
        dimension = self.model.transform.dimension
        enrolled = as_matrix(enroll_vectors, "enroll_vectors", "utterances", dimension)
        tests = as_matrix(test_vectors, "test_vectors", "utterances", dimension)
        speakers, order = with_speakers(enrolled, enroll_speakers, "enroll_speakers")
        with error_context("enroll_speakers"):
            scoring = Scoring(self.model, speakers)
        scores = np.empty((len(tests), len(order)), np.float32)
        for block in spans(len(tests), scoring.tests_per_block):
            scores[block] = scoring.all_pairs(tests[block])[:, order]
        return scores

    @classmethod
    def load(cls, path: File) -> Self:
        """Open a back end of this kind, from `save` or from a tool."""
        stored: StoredModel[Any] = open_model(os.fspath(path))
        back_end = stored.model
        if isinstance(back_end, PldaScorer):  # from convert-model, so with no transform
            back_end = BackEnd(Transform(len(back_end.mean), ()), back_end)
        require(isinstance(back_end, BackEnd), f"{stored.name}: not a back end")
        found = kind_of(type(back_end.scorer))
        require(found == cls._method, f"{stored.name}: its scorer is '{found}', not '{cls._method}'")
        return cls(**cls._own(stored.settings))._fitted(back_end)

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"method": self._method}


def _training_set(vectors: ArrayLike, speakers: Speakers) -> LabelledEmbeddings:
    return with_speakers(as_matrix(vectors, "vectors", "utterances"), speakers, "speakers")[0]


@dataclass(frozen=True, eq=False)
class Plda(_BackEnd, TransformSettings):
    """Probabilistic LDA, whose scores are log-likelihood ratios under its own model.

    Its arguments are the options of `spkrec train-backend --method=plda`.

    Example:
        scores = spkrec.Plda().fit(vectors, speakers).score(enroll_vectors, enroll_speakers, test_vectors)
    """

    _method = "plda"
    plda_rank: int = same_setting(BackEndSettings, "plda_rank")
    plda_iterations: int = same_setting(BackEndSettings, "plda_iterations")
    plda_smoothing: float = same_setting(BackEndSettings, "plda_smoothing")


@dataclass(frozen=True, eq=False)
class Cosine(_BackEnd, TransformSettings):
    """The cosine between a test and the mean of a speaker's vectors, after a trained transform.

    Its arguments are the options of `spkrec train-backend --method=cosine`.

    Example:
        backend = spkrec.Cosine(transform="lda,wccn", lda_dim=150).fit(vectors, speakers)
    """

    _method = "cosine"


@dataclass(frozen=True, eq=False)
class Elm(_BackEnd, TransformSettings):
    """An extreme learning machine, which scores only the speakers that it was fitted on.

    Its arguments are the options of `spkrec train-backend --method=elm`.

    Example:
        scores = spkrec.Elm().fit(vectors, speakers).score(vectors, speakers, test_vectors)
    """

    _method = "elm"
    elm_units: int = same_setting(BackEndSettings, "elm_units")
    elm_ridge: float = same_setting(BackEndSettings, "elm_ridge")
    seed: int = same_setting(BackEndSettings, "seed")


@dataclass(frozen=True, eq=False)
class Ldrl(_BackEnd, LdrlSettings):
    """Latent discriminative representation learning (Huang and others, 2021).

    Its arguments are the options of `spkrec train-ldrl`.

    Example:
        backend = spkrec.Ldrl(latent_size=400).fit(vectors, speakers, frames=raw_frames)
    """

    _method = "ldrl"

    def fit(
        self,
        vectors: ArrayLike,
        speakers: Speakers,
        *,
        frames: Utterances | None = None,
        lookup: Mapping[str, ArrayLike] | Mapping[int, ArrayLike] | None = None,
    ) -> Self:
        """Train on vectors (utterances, dimensions) and each one's speaker, a name or a number.

        LDRL also takes a lookup table that describes each speaker. By default that is their mean vector.

        Args:
            frames: each vector's frames, without mean normalisation. The paper's table is their mean.
            lookup: a ready table, with a vector for each speaker.
        """
        require(frames is None or lookup is None, "give frames or lookup, not both")
        data = _training_set(vectors, speakers)
        table = _average(data, frames) if lookup is None else _checked_lookup(lookup)
        objectives: list[float] = []
        back_end = train_ldrl(data, table, self, lambda _, objective: objectives.append(objective))
        return self._fitted(self.normalising(back_end, data), objectives)

    def encode(self, vectors: ArrayLike) -> Array:
        """Each vector's latent representation: (utterances, latent_size)."""
        transform, scorer = self.model.transform, self.model.scorer
        assert isinstance(scorer, LdrlScorer)
        return scorer.encode(
            transform.apply(as_matrix(vectors, "vectors", "utterances", transform.dimension))
        )


def _average(data: LabelledEmbeddings, frames: Utterances | None) -> dict[str, Array]:
    """The table that `spkrec make-lookup-table` makes of the frames, or else of the vectors."""
    if frames is not None:
        means = []
        for index, matrix in as_entries(frames):
            with error_context(f"frames[{index}]"):
                means.append(mean_frame(matrix))
        count = len(data.labels)
        require(len(means) == count, f"frames: it has {len(means)} utterances for {count} vectors")
        data = data.with_vectors(np.array(means))
    return dict(zip(data.speakers, lookup_table(data, LookupSettings()), strict=True))


def _checked_lookup(lookup: Mapping[Any, Any]) -> dict[str, Array]:
    require(isinstance(lookup, Mapping), "lookup: give a dictionary from each speaker to a vector")
    rows = as_matrix(list(lookup.values()), "lookup", "speakers")
    return dict(zip(map(str, lookup), rows, strict=True))
