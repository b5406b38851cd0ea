"""Back ends: a transform and a scorer, trained on any table of vectors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from spkrec.backends.cosine import Cosine, DampedCosine
from spkrec.backends.elm import Elm, train_elm
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.plda import Plda, simplified_em, two_covariance_em
from spkrec.backends.ready import load_ready
from spkrec.backends.transforms import Transform, TransformSettings, fit_transform
from spkrec.errors import require
from spkrec.numerics.arrays import Array, evenly_spaced
from spkrec.settings import Settings, setting

# To stand for other people in a cohort.
ENOUGH_SPEAKERS = 20


class Scorer(Protocol):
    """Scores are `enrol(speakers) @ probe(tests).T`, so any block of trials is one matrix product."""

    def enroll(self, speakers: LabelledEmbeddings) -> Array: ...

    def embed_tests(self, vectors: Array) -> Array: ...


@dataclass(frozen=True)
class Cohort:
    """Other speakers on both sides of the scorer's product, for S-norm."""

    models: Array
    test_embeddings: Array | None  # None where they equal the models
    top: int  # adaptive S-norm uses this many of the closest; 0 takes all
    skipped: int  # one speaker's worth of the very closest, who may be the speaker in question

    @property
    def as_tests(self) -> Array:
        return self.models if self.test_embeddings is None else self.test_embeddings


@dataclass(frozen=True)
class BackEnd:
    transform: Transform
    scorer: Scorer
    cohort: Cohort | None = None

    def transformed(self, speakers: LabelledEmbeddings) -> LabelledEmbeddings:
        return speakers.with_vectors(self.transform.apply(speakers.vectors))

    def enroll(self, speakers: LabelledEmbeddings) -> Array:
        return self.scorer.enroll(self.transformed(speakers))

    def with_cohort(self, vectors: Array, top: int, skipped: int = 0) -> "BackEnd":
        require(len(vectors) > 1 + skipped and top != 1, "score normalisation needs a cohort of at least two")
        models, test_embeddings = self.enroll(LabelledEmbeddings.singles(vectors)), self.embed_tests(vectors)
        return replace(
            self,
            cohort=Cohort(
                models, None if np.allclose(models, test_embeddings) else test_embeddings, top, skipped
            ),
        )

    def embed_tests(self, vectors: Array) -> Array:
        return self.scorer.embed_tests(self.transform.apply(vectors).astype(float))


def _train_plda(data: LabelledEmbeddings, settings: "BackEndSettings") -> Plda:
    data.require_variation("PLDA")
    models = simplified_em(data, settings.plda_rank) if settings.plda_rank else two_covariance_em(data)
    model = next(islice(models, settings.plda_iterations, None))
    return model.widened(data.session_covariance(), settings.plda_smoothing)


def _train_elm(data: LabelledEmbeddings, settings: "BackEndSettings") -> Elm:
    return train_elm(data, settings.elm_units, settings.elm_ridge, settings.seed)


def _ready_damping(data: LabelledEmbeddings, settings: "BackEndSettings") -> DampedCosine:
    return DampedCosine(load_ready(data.vectors.shape[1]).nuisance)


class Method(NamedTuple):
    scorer: type[Scorer]
    train: Callable[[LabelledEmbeddings, "BackEndSettings"], Scorer]


# A method's name is also its scorer's kind in model files.
METHODS = {
    "plda": Method(Plda, _train_plda),
    "cosine": Method(Cosine, lambda data, settings: Cosine()),
    "damped_cosine": Method(DampedCosine, _ready_damping),
    "elm": Method(Elm, _train_elm),
}


@dataclass(frozen=True)
class CohortSettings(Settings):
    score_norm: str = setting(
        "none", "against the training data; asnorm is adaptive", choices=("none", "snorm", "asnorm")
    )
    cohort_of: str = setting(
        "utterances", "or speakers' means, if there are 20", choices=("utterances", "speakers")
    )
    cohort_top: int = setting(100, "closest cohort vectors that asnorm uses", low=2)
    cohort_size: int = setting(2000, "most cohort vectors, evenly spread", low=2)

    def normalising(self, back_end: BackEnd, data: LabelledEmbeddings) -> BackEnd:
        if self.score_norm == "none":
            return back_end
        by_speaker = self.cohort_of == "speakers" and len(data.speakers) >= ENOUGH_SPEAKERS
        vectors = data.means.astype(np.float32) if by_speaker else data.vectors
        vectors = vectors[evenly_spaced(len(vectors), self.cohort_size)]
        top = self.cohort_top if self.score_norm == "asnorm" else 0
        return back_end.with_cohort(vectors, top, -(-len(vectors) // len(data.speakers)))


@dataclass(frozen=True)
class BackEndSettings(TransformSettings):
    method: str = setting(
        "plda",
        "how to score; elm knows only its training speakers, and damped_cosine only the default network",
        choices=tuple(METHODS),
    )
    plda_rank: int = setting(
        0, "size of simplified PLDA's speaker subspace; 0 for two-covariance PLDA", low=0
    )
    plda_iterations: int = setting(10, "EM iterations", low=0)
    plda_smoothing: float = setting(0.0, "share of the within-speaker variance to add everywhere", low=0)
    elm_units: int = setting(4000, "hidden units of the extreme learning machine", low=1, high=100_000)
    elm_ridge: float = setting(0.01, "its penalty, per hidden unit", low=1e-8)
    seed: int = setting(0, "for its hidden layer", low=0)


def train_back_end(data: LabelledEmbeddings, settings: BackEndSettings) -> BackEnd:
    transform, transformed = fit_transform(data, settings)
    return BackEnd(transform, METHODS[settings.method].train(transformed, settings))
