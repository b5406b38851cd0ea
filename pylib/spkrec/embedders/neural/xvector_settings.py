"""The settings of x-vector training, and the weights that it starts from. Neither needs PyTorch."""

from dataclasses import dataclass

import numpy as np

from spkrec.embedders.neural.xvector import Layer, Network
from spkrec.errors import require
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.settings import Settings, setting

# Each time-delay layer's outputs, taps, dilation and stride, and then the x-vector's size. Both see the
# same frames, but from its second layer on the small one computes only every third.
SIZES = {
    "small": (((128, 5, 1, 1), (256, 3, 2, 3), (256, 3, 1, 1), (256, 1, 1, 1), (512, 1, 1, 1)), 128),
    "published": (((512, 5, 1, 1), (512, 3, 2, 1), (512, 3, 3, 1), (512, 1, 1, 1), (1500, 1, 1, 1)), 512),
}
_MOST_BATCH_FRAMES = 1 << 18


@dataclass(frozen=True)
class XvectorSettings(Settings):
    size: str = setting("small", "of the network; the published one wants a GPU", choices=tuple(SIZES))
    epochs: float = setting(20.0, "train on this many times the first table's frames", low=0.001, high=10_000)
    batch_size: int = setting(64, "chunks per step", low=4)
    min_chunk: int = setting(50, "least frames in a chunk", low=20)
    max_chunk: int = setting(150, "most frames in a chunk; shorter utterances are repeated", low=20)
    learning_rate: float = setting(0.003, "at its peak", low=1e-6, high=1)
    weight_decay: float = setting(0.05, "times the learning rate, per step", low=0, high=1)
    margin: float = setting(0.2, "taken off the right speaker's cosine", low=0, high=1)
    scale: float = setting(30.0, "of the cosines, before the softmax", low=1, high=100)
    mask: float = setting(0.1, "hide up to this share of a chunk's frames, and of its columns", low=0, high=1)
    held_out: float = setting(0.05, "share of the utterances to validate on", low=0, high=0.5)
    round_steps: int = setting(250, "steps between validations and checkpoints", low=1)
    bfloat16: bool = setting(True, "use it for the time-delay layers, if the hardware has it")
    seed: int = setting(0, "for the start, the chunks and the held-out utterances", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.min_chunk <= self.max_chunk, f"{named('min_chunk')} is above {named('max_chunk')}")
        require(
            self.batch_size * self.max_chunk <= _MOST_BATCH_FRAMES,
            f"{named('batch_size')} times {named('max_chunk')} is at most {_MOST_BATCH_FRAMES} frames",
        )

    def steps(self, frames: int) -> int:
        return int(np.ceil(self.epochs * frames / (self.batch_size * (self.min_chunk + self.max_chunk) / 2)))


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
