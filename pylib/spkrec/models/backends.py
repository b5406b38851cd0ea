"""Back ends: a transform and a scorer, trained on any table of vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol

from spkrec.arrays import Array
from spkrec.models.cosine import Cosine
from spkrec.models.elm import Elm, train_elm
from spkrec.models.labelled import Labelled
from spkrec.models.plda import Plda, simplified_em, two_covariance_em
from spkrec.models.transforms import STEPS, Transform, fit_transform
from spkrec.settings import Settings, setting


class Scorer(Protocol):
    """Scores are `enrol(speakers) @ probe(tests).T`, so any block of trials is one matrix product."""

    def enrol(self, speakers: Labelled) -> Array: ...

    def probe(self, vectors: Array) -> Array: ...


@dataclass(frozen=True)
class BackEnd:
    transform: Transform
    scorer: Scorer

    def enrol(self, speakers: Labelled) -> Array:
        return self.scorer.enrol(speakers.with_vectors(self.transform.apply(speakers.vectors)))

    def probe(self, vectors: Array) -> Array:
        return self.scorer.probe(self.transform.apply(vectors).astype(float))


def _train_plda(data: Labelled, settings: "BackEndSettings") -> Plda:
    data.require_variation("PLDA")
    models = simplified_em(data, settings.plda_rank) if settings.plda_rank else two_covariance_em(data)
    model = next(islice(models, settings.plda_iterations, None))
    return model.widened(data.session_covariance(), settings.plda_smoothing)


def _train_elm(data: Labelled, settings: "BackEndSettings") -> Elm:
    return train_elm(data, settings.elm_units, settings.elm_ridge, settings.seed)


class Method(NamedTuple):
    scorer: type[Scorer]
    train: Callable[[Labelled, "BackEndSettings"], Scorer]


# A method's name is also its scorer's kind in model files.
METHODS = {
    "plda": Method(Plda, _train_plda),
    "cosine": Method(Cosine, lambda data, settings: Cosine()),
    "elm": Method(Elm, _train_elm),
}
TRANSFORM_HELP = f"steps before scoring, in order, from {', '.join(STEPS)}"


@dataclass(frozen=True)
class TransformSettings(Settings):
    transform: str = setting("whiten,length-norm", TRANSFORM_HELP)
    lda_dim: int = setting(200, "dimensions that lda keeps, if there are more speakers than that", low=1)


@dataclass(frozen=True)
class BackEndSettings(TransformSettings):
    method: str = setting(
        "plda", "how to score; elm knows only its training speakers", choices=tuple(METHODS)
    )
    plda_rank: int = setting(
        0, "size of simplified PLDA's speaker subspace; 0 for two-covariance PLDA", low=0
    )
    plda_iterations: int = setting(10, "EM iterations", low=0)
    plda_smoothing: float = setting(0.0, "share of the within-speaker variance to add everywhere", low=0)
    elm_units: int = setting(4000, "hidden units of the extreme learning machine", low=1, high=100_000)
    elm_ridge: float = setting(0.01, "its penalty, per hidden unit", low=1e-8)
    seed: int = setting(0, "for its hidden layer", low=0)


def train_back_end(data: Labelled, settings: BackEndSettings) -> BackEnd:
    transform, transformed = fit_transform(data, settings.transform, settings.lda_dim)
    return BackEnd(transform, METHODS[settings.method].train(transformed, settings))
