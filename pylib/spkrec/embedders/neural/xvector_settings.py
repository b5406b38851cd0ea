"""The settings of x-vector training, and the weights that it starts from. Neither needs PyTorch."""

from dataclasses import dataclass

import numpy as np

from spkrec.embedders.neural.training_settings import ChunkSettings
from spkrec.embedders.neural.xvector import Layer, Network
from spkrec.numerics.arrays import Array
from spkrec.settings import setting

# Each time-delay layer's outputs, taps, dilation and stride, and then the x-vector's size. Both see the
# same frames, but from its second layer on the small one computes only every third.
SIZES = {
    "small": (((128, 5, 1, 1), (256, 3, 2, 3), (256, 3, 1, 1), (256, 1, 1, 1), (512, 1, 1, 1)), 128),
    "published": (((512, 5, 1, 1), (512, 3, 2, 1), (512, 3, 3, 1), (512, 1, 1, 1), (1500, 1, 1, 1)), 512),
}


@dataclass(frozen=True)
class XvectorSettings(ChunkSettings):
    size: str = setting("small", "of the network; the published one wants a GPU", choices=tuple(SIZES))
    weight_decay: float = setting(0.05, "times the learning rate, per step", low=0, high=1)
    margin: float = setting(0.2, "taken off the right speaker's cosine", low=0, high=1)
    scale: float = setting(30.0, "of the cosines, before the softmax", low=1, high=100)
    mask: float = setting(0.1, "hide up to this share of a chunk's frames, and of its columns", low=0, high=1)


def random_start(dimension: int, speakers: int, settings: XvectorSettings) -> tuple[Network, Array]:
    """Layers for standardised inputs, and the softmax's direction for each speaker."""
    random = np.random.default_rng([settings.seed, 0])

    def draw(rows: int, columns: int, inputs: int) -> Array:
        return random.standard_normal((rows, columns), np.float32) / np.float32(inputs**0.5)

    shapes, size = SIZES[settings.size]
    inputs = [dimension, *(shape[0] for shape in shapes[:-1]), 2 * shapes[-1][0]]
    layers = [
        Layer(draw(count * taps, outputs, count * taps), np.zeros(outputs, np.float32), taps, *spacing)
        for count, (outputs, taps, *spacing) in zip(inputs, [*shapes, (size, 1)], strict=True)
    ]
    return Network(tuple(layers)), draw(speakers, size, size)
