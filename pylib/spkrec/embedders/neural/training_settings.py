"""What the settings of all networks share. This needs no PyTorch."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any

from spkrec.errors import require
from spkrec.limits import named
from spkrec.settings import Settings, setting

_MOST_BATCH_FRAMES = 1 << 18


@dataclass(frozen=True)
class TrainingSettings(Settings):
    batch_size: int = setting(64, "chunks per step", low=4)
    learning_rate: float = setting(0.003, "at its peak", low=1e-6, high=1)
    held_out: float = setting(0.05, "share of the utterances to validate on", low=0, high=0.5)
    round_steps: int = setting(250, "steps between validations and checkpoints", low=1)
    seed: int = setting(0, "for the start, the batches and the held-out utterances", low=0)


@dataclass(frozen=True)
class ChunkSettings(TrainingSettings):
    """For a network that trains on random chunks of frames."""

    epochs: float = setting(20.0, "train on this many times the first table's frames", low=0.001, high=10_000)
    min_chunk: int = setting(50, "least frames in a chunk", low=20)
    max_chunk: int = setting(150, "most frames in a chunk; shorter utterances are repeated", low=20)
    bfloat16: bool = setting(True, "use it for the layers that see every frame, if the hardware has it")

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.min_chunk <= self.max_chunk, f"{named('min_chunk')} is above {named('max_chunk')}")
        require(
            self.batch_size * self.max_chunk <= _MOST_BATCH_FRAMES,
            f"{named('batch_size')} times {named('max_chunk')} is at most {_MOST_BATCH_FRAMES} frames",
        )

    def steps(self, frames: int) -> int:
        return ceil(self.epochs * frames / (self.batch_size * (self.min_chunk + self.max_chunk) / 2))


def with_default(name: str, default: Any) -> Any:
    """One of the settings above, for a network that wants another default."""
    return field(default=default, metadata=ChunkSettings.__dataclass_fields__[name].metadata)
