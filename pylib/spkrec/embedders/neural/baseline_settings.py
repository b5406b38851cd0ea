"""The settings of the networks that Huang and others (2021) compare LDRL with. They need no PyTorch."""

from dataclasses import dataclass

from spkrec.embedders.neural.training_settings import ChunkSettings, TrainingSettings, with_default
from spkrec.settings import setting


@dataclass(frozen=True)
class VaeSettings(ChunkSettings):
    batch_size: int = with_default("batch_size", 32)
    min_chunk: int = with_default("min_chunk", 100)
    max_chunk: int = with_default("max_chunk", 200)
    latent_size: int = setting(200, "dimensions of an utterance's latent vector", low=1, high=2048)
    num_components: int = setting(64, "Gaussians in the decoder's mixture", low=1, high=1024)
    speaker_weight: float = setting(1.0, "of the speakers' cross-entropy; 0 ignores their labels", low=0)


@dataclass(frozen=True)
class ClstmSettings(ChunkSettings):
    learning_rate: float = with_default("learning_rate", 0.006)
    min_chunk: int = with_default("min_chunk", 64)
    max_chunk: int = with_default("max_chunk", 64)
    filters: int = setting(32, "of 5 by 5, in the convolution", low=1, high=256)
    cells: int = setting(128, "in the LSTM", low=1, high=2048)
    dropout: float = setting(0.0, "times the published rates of 0.4, 0.2 and 0.3", low=0, high=2)


@dataclass(frozen=True)
class UaiSettings(TrainingSettings):
    batch_size: int = setting(128, "vectors per step", low=4, high=1 << 14)
    learning_rate: float = with_default("learning_rate", 0.001)
    steps: int = setting(1000, "of the encoder, the predictor and the decoder", low=1)
    adversary_steps: int = setting(10, "of the disentanglers, after each of those", low=0, high=100)
    speaker_weight: float = setting(100.0, "of the speakers' cross-entropy", low=0)
    reconstruction_weight: float = setting(5.0, "of the decoder's squared error", low=0)
    adversary_weight: float = setting(50.0, "of the disentanglers' squared errors", low=0)
