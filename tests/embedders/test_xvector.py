import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from spkrec.embedders.neural.xvector import Layer, Network
from spkrec.embedders.neural.xvector_settings import XvectorSettings, random_start
from spkrec.io.models import save_model

# Table 1 of Snyder and others (2018).
OFFSETS = [(-2, -1, 0, 1, 2), (-2, 0, 2), (-3, 0, 3), (0,), (0,)]


def random_network(size):
    random = np.random.default_rng(1)
    layers = random_start(6, 5, XvectorSettings(size=size))[0].layers
    return Network(tuple(replace(item, bias=random.normal(0, 0.1, item.bias.shape)) for item in layers))


def plain_xvector(layers, frames, offsets, every):
    """In float64, at every frame, with each layer's offsets."""
    context = sum(steps[-1] - steps[0] for steps in offsets) + 1
    values = np.pad(frames.astype(float), [(context // 2, (context - 1) // 2), (0, 0)], "edge")
    for layer, steps in zip(layers[:-1], offsets, strict=True):
        times = np.arange(-steps[0], len(values) - steps[-1])
        values = np.maximum(
            np.hstack([values[times + step] for step in steps]) @ layer.weights + layer.bias, 0
        )
    values = values[::every]
    return np.append(values.mean(0), np.sqrt(values.var(0).clip(1e-5))) @ layers[-1].weights + layers[-1].bias


def utterances(*lengths):
    random = np.random.default_rng(0)
    return {f"u{length}": random.normal(size=(length, 6)).astype("f4") for length in lengths}


@pytest.mark.parametrize(("size", "every", "longest"), [("small", 3, 6500), ("published", 1, 1100)])
def test_the_graph_follows_the_plain_formula_at_any_length(size, every, longest):
    network, frames = random_network(size), utterances(1, 5, 6, 7, 1024 * every, longest, 100, 14)
    found = dict(network.extract(frames.items()))
    assert list(found) == list(frames)
    for key, vector in found.items():
        assert vector.dtype == np.float32
        expected = plain_xvector(network.layers, frames[key], OFFSETS, every)
        np.testing.assert_allclose(vector, expected, atol=2e-4, err_msg=key)


def test_the_graph_is_valid_onnx_and_takes_batches_and_an_even_context():
    import onnx

    random = np.random.default_rng(0)
    layers = (Layer(random.normal(size=(12, 4)), np.ones(4), 2, 3, 2), Layer(np.eye(8), np.zeros(8)))
    embedder, batch = Network(layers).exported, random.normal(size=(3, 2049, 6))
    onnx.checker.check_model(embedder.graph, full_check=True)
    expected = [plain_xvector(layers, frames, [(0, 3)], 2) for frames in batch]
    np.testing.assert_allclose(embedder.embed_batch(batch), expected, atol=1e-4)


def test_the_published_size_has_its_4_2_million_parameters():
    network, _ = random_start(24, 2, XvectorSettings(size="published"))
    assert round(sum(layer.weights.size + layer.bias.size for layer in network.layers) / 1e6, 1) == 4.2


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's count of peak memory")
def test_a_long_recording_takes_no_more_memory_than_a_shorter_one():
    save_model("x.mdl", random_network("small").exported)
    script = """
import numpy
from spkrec.io.models import read_model
embedder = read_model("x.mdl")[0]
for length in (10_000, 100_000):
    embedder.embed(numpy.ones((length, 6), "f4"))
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    shorter, longer = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert longer - shorter < 30_000  # kB; all at once, the last layer's outputs alone would take 68,000


def test_the_exported_network_gives_what_the_trained_module_does():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    from spkrec.embedders.neural.trainer import NetworkTrainer
    from spkrec.embedders.neural.xvector_module import XvectorModule

    random = np.random.default_rng(0)
    module = XvectorModule(6, 5, XvectorSettings(bfloat16=False), torch.device("cpu"))
    batches = [(random.normal(3, 2, (16, 40, 6)).astype("f4"), np.arange(16) % 5) for _ in range(3)]
    NetworkTrainer(module, module.objectives(), 3).train(batches, 0)
    means = np.mean([chunks.mean(axis=(0, 1)) for chunks, _ in batches], axis=0)
    np.testing.assert_allclose(module.layers[0].norm.running_mean, means, rtol=1e-4)

    frames = random.normal(3, 2, (100, 6)).astype("f4")
    expected = module.eval()(torch.tensor(np.pad(frames, [(7, 7), (0, 0)], "edge"))[None])[0]
    np.testing.assert_allclose(module.folded().exported.embed(frames), expected.detach(), atol=2e-3)
