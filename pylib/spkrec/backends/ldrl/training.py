"""Training LDRL on any table of vectors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from spkrec.backends.back_end import BackEnd
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.ldrl.model import Ldrl
from spkrec.backends.ldrl.solver import alternate, compressed, starting_maps
from spkrec.backends.transforms import TRANSFORM_HELP, TransformSettings, fit_transform
from spkrec.errors import require, some
from spkrec.numerics.arrays import Array
from spkrec.numerics.ridge import typical_length
from spkrec.settings import setting

_LEAST, _MOST = 1e-4, 1e4  # weights beyond these leave the solves without precision


@dataclass(frozen=True)
class LdrlSettings(TransformSettings):
    transform: str = setting("whiten,length-norm,wccn,length-norm", TRANSFORM_HELP)
    variant: str = setting("ldrl", "ldl holds W at 0, and lrl holds C at 0", choices=("ldrl", "ldl", "lrl"))
    alpha: float = setting(0.8, "α, the weight of ‖Y − WA‖²", low=_LEAST, high=_MOST)
    beta: float = setting(0.6, "β, the weight of ‖H − CY‖²", low=_LEAST, high=_MOST)
    ridge: float = setting(0.85, "λ, the penalty when a vector is encoded", low=_LEAST, high=_MOST)
    latent_size: int = setting(800, "h, the size of a latent representation", low=1, high=100_000)
    vector_length: float = setting(
        0.5, "scale the vectors to this root-mean-square length; a label's is 1", low=0.01, high=100
    )
    anchors: str = setting(
        "enrolled",
        "score against the mean of a speaker's encoded vectors, or against eq. 12's [Wa; e]",
        choices=("enrolled", "table"),
    )
    start: str = setting("svd", "where D and C start", choices=("svd", "random"))
    random_table: bool = setting(False, "as a control, replace the lookup table by noise")
    iterations: int = setting(10, "most rounds of updates", low=1)
    tolerance: float = setting(1e-4, "stop once the objective falls by less than this share", low=0)
    seed: int = setting(0, "for the start and the random table", low=0)


def entries_of(lookup: Mapping[str, Array], speakers: tuple[str, ...]) -> Array:
    """The lookup table's rows for these speakers, (s, k)."""
    missing = [name for name in speakers if name not in lookup]
    require(not missing, f"the lookup table has no entry for the speaker {some(missing)}")
    table = np.array([lookup[name] for name in speakers], np.float64)
    require(table.any(), "the lookup table is all zeros; average the features before mean normalisation")
    return table


def _scaled_table(table: Array, settings: LdrlSettings) -> Array:
    """Rows as long as a label, so that the table's units do not matter."""
    if settings.variant == "ldl":
        return table[:, :0]
    if settings.random_table:
        table = np.random.default_rng([settings.seed, 1]).normal(size=table.shape)
    return table / typical_length(table)


def train_ldrl(
    data: LabelledEmbeddings,
    lookup: Mapping[str, Array],
    settings: LdrlSettings,
    on_iteration: Callable[[int, float], None] = lambda iteration, objective: None,
) -> BackEnd:
    require(len(data.speakers) > 1, f"LDRL needs at least two speakers, but has only {data.speakers[0]}")
    table = _scaled_table(entries_of(lookup, data.speakers), settings)
    transform, data = fit_transform(data, settings)
    require(data.vectors.any(), "every vector is zero")
    scale = settings.vector_length / typical_length(data.vectors)
    beta = 0 if settings.variant == "lrl" else settings.beta
    problem = compressed(data.with_vectors(data.vectors * scale), table, settings.alpha, beta)
    best = starting_maps(problem, settings.latent_size, settings.seed, from_data=settings.start == "svd")
    lowest = np.inf
    for iteration, (maps, objective) in enumerate(islice(alternate(problem, best), settings.iterations), 1):
        if objective > lowest:  # what is left to gain is below the solver's precision
            break
        on_iteration(iteration, objective)
        gain, best, lowest = lowest - objective, maps, objective
        if gain <= settings.tolerance * objective:
            break
    return BackEnd(transform, Ldrl(*best, table, data.speakers, scale, settings.ridge, settings.anchors))
