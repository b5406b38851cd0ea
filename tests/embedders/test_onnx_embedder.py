"""The ONNX embedder's lengths and devices, and the rounding of weights to 8 bits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny_networks
from spkrec import SpkrecError
from spkrec.embedders.campplus_int8 import rounded_weights
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.numerics.onnx_session import import_onnxruntime


@pytest.fixture(scope="module")
def embedder():
    return OnnxEmbedder(tiny_networks.embedder().SerializeToString(), least_frames=6, most_frames=20)


@pytest.mark.parametrize(
    ("count", "pieces"),
    [(4, [[0, 1, 2, 3, 0, 1]]), (20, [range(20)]), (42, [range(14), range(14, 28), range(28, 42)])],
)
def test_short_input_is_repeated_and_long_input_is_cut(embedder, count, pieces):
    frames = np.random.default_rng(0).normal(size=(count, 80))
    expected = np.mean([tiny_networks.expected_embedding(frames[list(rows)]) for rows in pieces], axis=0)
    np.testing.assert_allclose(embedder.embed(frames), expected, atol=1e-4)


def test_cuda_never_falls_back_on_the_cpu(embedder, monkeypatch):
    monkeypatch.setattr(import_onnxruntime(), "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(SpkrecError, match="onnxruntime-gpu"):
        embedder.load("cuda")


@given(st.integers(0, 10**6), st.floats(-3, 3), st.sampled_from([(1,), (3,), (3, 3)]))
def test_rounded_weights_are_close_and_cannot_overflow_16_bits(seed, mean, taps):
    weights = np.random.default_rng(seed).normal(mean, 1, (5, 8, *taps))
    integers, steps = rounded_weights(weights)
    assert np.abs(integers.T - weights.T / steps).max() <= 0.5
    for part in (integers.clip(min=0), integers.clip(max=0)):
        assert 255 * np.abs(part[:, ::2].astype(int) + part[:, 1::2]).max() < 2**15
