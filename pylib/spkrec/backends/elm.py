"""An extreme learning machine: a random hidden layer, and ridge regression from it to one-hot speakers."""

from dataclasses import dataclass

import numpy as np

from spkrec.backends.closed_set import places_among
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.errors import require
from spkrec.numerics.arrays import Array, spans
from spkrec.numerics.ridge import penalised_solve, typical_length

_BLOCK_VECTORS = 2048


def _activations(vectors: Array, weights: Array, biases: Array) -> Array:
    activations: Array = np.tanh(vectors @ weights + biases)
    return activations


@dataclass(frozen=True)
class Elm:
    weights: Array  # (D, units)
    biases: Array  # (units,)
    outputs: Array  # (speakers, units)
    speakers: tuple[str, ...]

    def enroll(self, speakers: LabelledEmbeddings) -> Array:
        rows: Array = self.outputs[places_among(self.speakers, speakers.speakers)]
        return rows

    def embed_tests(self, vectors: Array) -> Array:
        return _activations(vectors, self.weights, self.biases)


def train_elm(data: LabelledEmbeddings, units: int, ridge: float, seed: int) -> Elm:
    """The penalty is `ridge` times the number of units, so that it means the same for any number of them."""
    require(len(data.speakers) > 1, "an ELM needs at least two speakers")
    require(data.vectors.any(), "every vector is zero")
    random = np.random.default_rng(seed)
    # Inputs to tanh get unit variance, whatever the vectors' scale.
    weights = random.normal(size=(data.vectors.shape[1], units)) / typical_length(data.vectors)
    biases = random.normal(size=units)
    if len(data.labels) < units:
        hidden, wanted = _activations(data.vectors, weights, biases), np.eye(len(data.speakers))[data.labels]
        duals = penalised_solve(hidden @ hidden.T, ridge * units, wanted)  # the smaller system
        return Elm(weights, biases, duals.T @ hidden, data.speakers)
    gram, sums = np.zeros((units, units)), np.zeros((len(data.speakers), units))
    for block in spans(len(data.labels), _BLOCK_VECTORS):
        hidden = _activations(data.vectors[block], weights, biases)
        gram += hidden.T @ hidden
        np.add.at(sums, data.labels[block], hidden)
    return Elm(weights, biases, penalised_solve(gram, ridge * units, sums.T).T, data.speakers)
