import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from spkrec.embedders.neural.xvector_training import Training, XvectorSettings

# Table 1 of Snyder and others (2018).
OFFSETS = [(-2, -1, 0, 1, 2), (-2, 0, 2), (-3, 0, 3), (0,), (0,)]


def random_state(size, dimension=6, speakers=5):
    random = np.random.default_rng(1)
    state = Training.start(dimension, speakers, XvectorSettings(size=size))
    network = state.network.converted(lambda array: array + random.normal(0, 0.02, array.shape).astype("f4"))
    running = tuple(random.uniform(0.3, 1.5, array.shape).astype("f4") for array in state.input_moments)
    return replace(state, network=network, input_moments=running)


def plain_xvector(state, frames, every):
    """In float64, at every frame, with the published offsets and the normalisation where training has it."""
    values = np.pad(frames.astype(float), [(7, 7), (0, 0)], "edge")
    layers = zip(state.network.layers, state.input_moments, [*OFFSETS, None], strict=True)
    for layer, (mean, variance), offsets in layers:
        if offsets is None:
            values = values[::every]
            values = np.append(values.mean(0), np.sqrt(values.var(0).clip(1e-5)))
            return (values - mean) / np.sqrt(variance + 1e-5) @ layer.weights + layer.bias
        values = (values - mean) / np.sqrt(variance + 1e-5)
        times = np.arange(offsets[-1], len(values) - offsets[-1])
        values = np.maximum(
            np.hstack([values[times + step] for step in offsets]) @ layer.weights + layer.bias, 0
        )
    return None


def utterances(*lengths):
    random = np.random.default_rng(0)
    return {f"u{length}": random.normal(size=(length, 6)).astype("f4") for length in lengths}


@pytest.mark.parametrize(("size", "every", "longest"), [("small", 3, 6500), ("published", 1, 1100)])
def test_extraction_follows_the_plain_formula_at_any_length(size, every, longest):
    state, frames = random_state(size), utterances(1, 5, 6, 7, longest, 100, 14)
    found = dict(state.finished().extract(frames.items()))
    assert list(found) == list(frames)
    for key, vector in found.items():
        assert vector.dtype == np.float32
        np.testing.assert_allclose(vector, plain_xvector(state, frames[key], every), atol=2e-3, err_msg=key)


def test_the_published_size_has_its_4_2_million_parameters():
    network = Training.start(24, 2, XvectorSettings(size="published")).network
    assert round(sum(array.size for array in network.parameters) / 1e6, 1) == 4.2


def test_a_long_recording_takes_no_more_memory_than_a_shorter_one(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    network, peaks = random_state("small").finished(), []
    for entry in utterances(10_000, 60_000).items():
        tracemalloc.start()
        list(network.extract([entry]))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_pytorch_extracts_what_numpy_does():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    from spkrec.numerics.devices import device_of

    network, frames = random_state("small").finished(), utterances(5, 3500, 40)
    found = dict(network.extract(frames.items(), device_of(torch.zeros(1))))
    for key, vector in network.extract(frames.items()):
        np.testing.assert_allclose(found[key], vector, atol=1e-3)


def test_steps_match_pytorchs_own_layers_and_optimiser():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    from spkrec.embedders.neural.xvector_descent import Descent

    nn, state, random = torch.nn, random_state("small"), np.random.default_rng(0)
    settings = XvectorSettings(mask=0, bfloat16=False, weight_decay=0.5, learning_rate=0.001, scale=10)
    batches = [(random.normal(size=(16, 40, 6)).astype("f4"), np.arange(16) % 5) for _ in range(3)]
    descent = Descent(state, settings, 3, torch.device("cpu"))
    losses = [descent.learn([batch], random).loss for batch in batches]

    model = nn.Sequential()
    for layer in state.network.layers:
        outputs = len(layer.bias)
        convolution = nn.Conv1d(layer.inputs, outputs, layer.taps, layer.stride, dilation=layer.dilation)
        convolution.weight.data = torch.tensor(layer.weights.reshape(layer.taps, -1, outputs).T.copy())
        convolution.bias.data = torch.tensor(layer.bias)
        model.extend([nn.BatchNorm1d(layer.inputs, affine=False, momentum=None), convolution, nn.ReLU()])
    centres = torch.tensor(state.centres, requires_grad=True)
    groups = [{"params": [*model.parameters(), centres]}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.5)
    for step, (chunks, speakers) in enumerate(batches, 1):
        hidden = model[:-3](torch.tensor(chunks).mT)
        pooled = torch.cat([hidden.mean(2), hidden.var(2, correction=0).clip(1e-5).sqrt()], 1)
        cosines = torch.cosine_similarity(model[-3:-1](pooled[:, :, None]), centres.T[None])
        margins = 0.2 * min(1, step / 4 / 0.3) * torch.eye(5)[speakers]
        loss = nn.functional.cross_entropy(10 * (cosines - margins), torch.tensor(speakers))
        assert losses[step - 1] == pytest.approx(loss.item(), rel=5e-3)
        optimiser.param_groups[0]["lr"] = 0.001 * (1 + np.cos(np.pi * step / 4)) / 2
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    np.testing.assert_allclose(descent.state().centres, centres.detach(), atol=5e-5)
    np.testing.assert_allclose(descent.state().input_moments[0][1], model[0].running_var, rtol=1e-4)
