"""A VAE-style model of whole utterances, after Yoshimura and others (2018). This needs PyTorch.

Like an i-vector model, it has one latent vector z for all the frames of an utterance, and z moves the means
of a Gaussian mixture. A classifier of speakers trains on z at the same time.
"""

from math import log, pi

import torch
from torch import Tensor, nn

from spkrec.embedders.neural.baseline_settings import VaeSettings
from spkrec.embedders.neural.layers import Standardise, export_layers
from spkrec.embedders.neural.trainer import Objective, Progress, classify, has_bfloat16, warm_up_and_cosine
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.numerics.arrays import Array
from spkrec.numerics.onnx_graphs import GraphBuilder

_NARROW, _WIDE = 128, 256
_FIRST_LOG_VARIANCE = -4.0  # z starts nearly free of noise, or the classifier would hear nothing else


class MixtureDecoder(nn.Module):
    """p(frames | z): independent frames from diagonal Gaussians, whose means depend on z."""

    def __init__(self, first_means: Tensor, latent_size: int) -> None:
        super().__init__()
        self.means = nn.Parameter(first_means)  # (K, D)
        self.log_precisions = nn.Parameter(torch.zeros_like(first_means))
        self.weight_logits = nn.Parameter(torch.zeros(len(first_means)))
        self.offsets = nn.Sequential(
            nn.Linear(latent_size, _WIDE), nn.ReLU(), nn.Linear(_WIDE, first_means.numel())
        )

    def forward(self, frames: Tensor, latent: Tensor) -> Tensor:
        """log p(frames | z) for each of (count, time, D). The square is multiplied out, into two products."""
        means = self.means + self.offsets(latent).view(-1, *self.means.shape)
        precisions = self.log_precisions.exp()
        pulls = means * precisions
        constants = (self.log_precisions - log(2 * pi) - pulls * means).sum(dim=2) / 2
        constants = constants + self.weight_logits.log_softmax(dim=0)
        logs = torch.baddbmm(constants[:, None], frames, pulls.mT) - frames.square() @ (precisions.T / 2)
        return logs.logsumexp(dim=2).sum(dim=1)


class Vae(nn.Module):
    def __init__(self, sample: Array, speakers: int, settings: VaeSettings) -> None:
        """`sample` holds frames of the training set."""
        super().__init__()
        self._settings, size = settings, settings.latent_size
        self.standardise = Standardise(sample)
        self.frame_layers = nn.Sequential(
            nn.Linear(sample.shape[1], _NARROW),
            nn.ReLU(inplace=True),
            nn.Linear(_NARROW, _WIDE),
            nn.ReLU(inplace=True),
        )
        self.pooled_norm = nn.BatchNorm1d(_WIDE)
        self.mean, self.log_variance = nn.Linear(_WIDE, size), nn.Linear(_WIDE, size)
        nn.init.constant_(self.log_variance.bias, _FIRST_LOG_VARIANCE)
        frames = self.standardise(torch.tensor(sample))
        first_means = frames[torch.randint(len(frames), (settings.num_components,))] / 2
        self.decoder = MixtureDecoder(first_means, size)
        self.classifier = nn.Linear(size, speakers)

    def forward(self, chunks: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and log variance of q(z | frames), for each of (count, time, D)."""
        is_reduced = self._settings.bfloat16 and has_bfloat16(chunks.device)
        with torch.autocast(chunks.device.type, torch.bfloat16, is_reduced):
            pooled = self.frame_layers(self.standardise(chunks)).sum(dim=1)
        pooled = self.pooled_norm(pooled.float() / chunks.shape[1])
        return self.mean(pooled), self.log_variance(pooled)

    def lower_bound(self, chunks: Tensor) -> tuple[Tensor, Tensor]:
        """log p(standardised frames | z) − KL(q(z | frames) ‖ N(0, I)) per chunk, and the z drawn from q."""
        mean, log_variance = self(chunks)
        latent = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        divergence = (mean.square() + log_variance.exp() - 1 - log_variance).sum(dim=1) / 2
        return self.decoder(self.standardise(chunks), latent) - divergence, latent

    def loss(self, progress: Progress, chunks: Tensor, speakers: Tensor) -> tuple[Tensor, Tensor]:
        bound, latent = self.lower_bound(chunks)
        entropy, accuracy = classify(self.classifier(latent), speakers)
        return self._settings.speaker_weight * entropy - bound.mean() / chunks.shape[1], accuracy

    def objectives(self) -> list[Objective]:
        optimiser = torch.optim.Adam(self.parameters(), self._settings.learning_rate, fused=True)
        return [Objective(self.loss, optimiser, warm_up_and_cosine)]

    def exported(self) -> OnnxEmbedder:
        """From frames to the mean of z."""
        graph = GraphBuilder()
        hidden = export_layers(graph, "feats", [self.standardise, *self.frame_layers])
        pooled = graph.add("ReduceMean", hidden, [1], keepdims=0)
        mean = export_layers(graph, pooled, [self.pooled_norm, self.mean])
        shape: list[int | str] = ["batch", "frames", len(self.standardise.mean)]
        return OnnxEmbedder(graph.finish("feats", shape, mean), least_frames=1)
