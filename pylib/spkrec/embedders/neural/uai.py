"""Unsupervised adversarial invariance (Jaiswal and others, 2018) for x-vectors (Peri and others, 2019).

An encoder splits a vector into a speaker code, which must name the speaker, and a nuisance code. A decoder
rebuilds the vector from both, but most of the speaker code is dropped on the way, so all else goes into the
nuisance code. Two disentanglers try to predict each code from the other, and the encoder learns to foil them.
No nuisance is ever labelled. This needs PyTorch.
"""

from dataclasses import replace
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from spkrec.embedders.neural.baseline_settings import UaiSettings
from spkrec.embedders.neural.layers import Standardise, export_layers
from spkrec.embedders.neural.trainer import Objective, Progress, classify
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.numerics.arrays import Array
from spkrec.numerics.onnx_graphs import GraphBuilder

_SPEAKER_CODE, _NUISANCE_CODE = 128, 32
_WIDE, _MIDDLE, _NARROW = 512, 256, 128
_DROPOUT, _CODE_DROPOUT = 0.2, 0.75
_L2_PENALTY = 1e-4
_ADVERSARY_RATE_SHARE = 0.1


def _hidden(inputs: int, outputs: int, dropout: float = _DROPOUT) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(dropout)]


def _disentangler(inputs: int, outputs: int) -> nn.Module:
    first = [nn.Linear(inputs, _NARROW), nn.ReLU()]
    second = [nn.Linear(_NARROW, _NARROW), nn.ReLU()]
    return nn.Sequential(*first, *second, nn.Linear(_NARROW, outputs), nn.Tanh())


class Uai(nn.Module):
    def __init__(self, sample: Array, speakers: int, settings: UaiSettings) -> None:
        """`sample` holds vectors of the training set."""
        super().__init__()
        self._settings, size = settings, sample.shape[1]
        self.standardise = Standardise(sample)
        self.encoder = nn.Sequential(
            nn.Linear(size, _WIDE), nn.BatchNorm1d(_WIDE), nn.Dropout(_DROPOUT), *_hidden(_WIDE, _WIDE)
        )
        self.speaker_head = nn.Sequential(nn.Linear(_WIDE, _SPEAKER_CODE), nn.Tanh())
        self.nuisance_head = nn.Sequential(nn.Linear(_WIDE, _NUISANCE_CODE), nn.Tanh())
        self.predictor = nn.Sequential(
            *_hidden(_SPEAKER_CODE, _MIDDLE), *_hidden(_MIDDLE, _WIDE), nn.Linear(_WIDE, speakers)
        )
        self.decoder = nn.Sequential(
            *_hidden(_SPEAKER_CODE + _NUISANCE_CODE, _WIDE, 0),
            *_hidden(_WIDE, _WIDE, 0),
            nn.Linear(_WIDE, size),
        )
        self.to_nuisance = _disentangler(_SPEAKER_CODE, _NUISANCE_CODE)
        self.to_speaker = _disentangler(_NUISANCE_CODE, _SPEAKER_CODE)
        self._latest_codes: list[Tensor] = []

    def forward(self, vectors: Tensor) -> list[Tensor]:
        """The speaker codes and the nuisance codes."""
        hidden = self.encoder(self.standardise(vectors))
        return [self.speaker_head(hidden), self.nuisance_head(hidden)]

    def _disentanglers_error(self, codes: list[Tensor], targets: list[Tensor]) -> Tensor:
        guesses = self.to_speaker(codes[1]), self.to_nuisance(codes[0])
        return functional.mse_loss(guesses[0], targets[0]) + functional.mse_loss(guesses[1], targets[1])

    def loss(self, progress: Progress, vectors: Tensor, speakers: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder wants the disentanglers to give noise, rather than the other code."""
        settings, codes = self._settings, self(vectors)
        self._latest_codes = [code.detach() for code in codes]
        entropy, accuracy = classify(self.predictor(codes[0]), speakers)
        unreliable = functional.dropout(codes[0], _CODE_DROPOUT, self.training)
        rebuilt = self.decoder(torch.cat([unreliable, codes[1]], dim=1))
        noise = [2 * torch.rand_like(code) - 1 for code in codes]
        loss = (
            settings.speaker_weight * entropy
            + settings.reconstruction_weight * functional.mse_loss(rebuilt, self.standardise(vectors))
            + settings.adversary_weight * self._disentanglers_error(codes, noise)
        )
        return loss, accuracy

    def adversary_loss(self, progress: Progress, vectors: Tensor, speakers: Tensor) -> tuple[Tensor, Tensor]:
        """On the codes that `loss` has just made of this batch, which saves running the encoder again."""
        return self._disentanglers_error(self._latest_codes, self._latest_codes), torch.zeros(())

    def objectives(self) -> list[Objective]:
        rate = self._settings.learning_rate
        penalised = nn.ModuleList([self.encoder, self.speaker_head, self.nuisance_head, self.decoder])
        groups: list[dict[str, Any]] = [
            {"params": penalised.parameters(), "weight_decay": 2 * _L2_PENALTY},
            {"params": self.predictor.parameters()},
        ]
        disentanglers = nn.ModuleList([self.to_nuisance, self.to_speaker])
        adversary = torch.optim.Adam(disentanglers.parameters(), rate * _ADVERSARY_RATE_SHARE, fused=True)
        return [
            Objective(self.loss, torch.optim.Adam(groups, rate, fused=True)),
            Objective(self.adversary_loss, adversary, repeats=self._settings.adversary_steps),
        ]

    def exported(self, base: OnnxEmbedder) -> OnnxEmbedder:
        """From frames to the speaker code, through the network that made the vectors."""
        graph = GraphBuilder()
        code = export_layers(graph, "vectors", [self.standardise, *self.encoder, *self.speaker_head])
        head = onnx.load_from_string(graph.finish("vectors", ["batch", len(self.standardise.mean)], code))
        model = onnx.load_from_string(base.graph)
        joint = [(model.graph.output[0].name, "vectors")]
        prefix = f"uai{len(model.graph.node)}/"  # which no node of the base has, even if it is a UAI
        model.graph.CopyFrom(onnx.compose.merge_graphs(model.graph, head.graph, joint, prefix2=prefix))
        return replace(base, graph=model.SerializeToString())
