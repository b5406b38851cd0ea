"""Pretrained networks: each family's features, the table of embeddings, and files that are refused."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import soundfile

import tiny_networks
from helpers import assert_tables_close, read
from spkrec import SpkrecError
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.io.models import load_model, save_model
from spkrec.system.networks import load_network


@pytest.mark.parametrize(
    ("network", "window", "scale", "seed"),
    [("campplus", "povey", 1 / 32768, 0), ("wespeaker", "hamming", 1, 1)],
)
def test_each_family_gets_its_makers_features(spkrec, tiny, wav_scp, network, window, scale, seed):
    spkrec("compute-fbank", "--num-mel-bins=80", f"--window-type={window}", wav_scp, "ark:fbank.ark")
    spkrec("extract-embeddings", "--vad=false", tiny / f"{network}.onnx", wav_scp, "ark:vectors.ark")
    expected = {}
    for key, banks in read("ark:fbank.ark").items():
        frames = np.log(np.maximum(np.exp(banks.astype(float)) * scale**2, np.finfo(np.float32).eps))
        expected[key] = tiny_networks.expected_embedding(frames - frames.mean(axis=0), seed)
    assert_tables_close(read("ark:vectors.ark"), expected, atol=1e-3)


def test_silence_never_reaches_the_embedder(spkrec, tiny, speech):
    for name, silent_steps in {"padded": 20, "more": 700}.items():
        soundfile.write(f"{name}.wav", np.pad(speech, silent_steps * 2560), 16000)
    soundfile.write("silent.wav", 0 * speech, 16000)
    Path("wav.scp").write_text("".join(f"{name} {name}.wav\n" for name in ("padded", "more", "silent")))
    spkrec("extract-embeddings", "--lost=lost", "campplus", "scp:wav.scp", "ark:vectors.ark")
    vectors = read("ark:vectors.ark")
    np.testing.assert_allclose(vectors["padded"], vectors["more"], atol=1e-3)
    assert Path("lost").read_text().startswith("silent no speech")


def _custom(model):
    model.graph.node[1].domain = "com.example"


def _fixed_length(model):
    model.graph.input[0].type.tensor_type.shape.dim[1].dim_value = 200


def _broken(model):
    model.graph.node[1].input[0] = "missing"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (_custom, "custom operators (com.example.Abs)"),
        (_fixed_length, "any number of frames"),
        (_broken, "cannot load"),
        (lambda model: model.CopyFrom(tiny_networks.embedder("nemo")), "a NeMo network"),
        (lambda model: model.CopyFrom(tiny_networks.detector()), "another kind: it takes input, state, sr"),
        (lambda model: model.metadata_props.add(key="sample_rate", value="8000"), "audio at 8000 Hz"),
    ],
)
def test_other_networks_are_refused(spkrec, tiny, wav_scp, change, cause):
    change(model := tiny_networks.embedder())
    onnx.save(model, "other.onnx")
    message = spkrec.fails("extract-embeddings", "other.onnx", wav_scp, "ark:out")
    assert "other.onnx: " in message and cause in message


def test_files_that_are_no_whole_network_are_refused(spkrec, tiny, wav_scp):
    onnx.save(tiny_networks.embedder(), "split.onnx", save_as_external_data=True, location="weights")
    Path("cut.onnx").write_bytes((tiny / "campplus.onnx").read_bytes()[:5000])
    Path("empty.onnx").touch()
    Path("pointer.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    causes = {"split.onnx": "external data", "pointer.onnx": "Git LFS", "resnet": "no such file"}
    for name, cause in (
        causes | dict.fromkeys(["cut.onnx", "empty.onnx", "long.wav"], "not an ONNX file")
    ).items():
        message = spkrec.fails("extract-embeddings", name, wav_scp, "ark:out")
        assert f"{name}: " in message and cause in message


def test_a_model_keeps_its_network_beside_it_and_notices_a_change(tiny):
    embedder = load_network(vad=False).embedder
    save_model("models/a.mdl", embedder)
    assert load_model("models/a.mdl", OnnxEmbedder) == embedder
    (path,) = Path("models").glob("*.onnx")
    path.write_bytes(tiny_networks.embedder(seed=5).SerializeToString())
    with pytest.raises(SpkrecError, match=f"{path.name}, has been changed"):
        load_model("models/a.mdl", OnnxEmbedder)
    path.unlink()
    with pytest.raises(SpkrecError, match="is missing"):
        load_model("models/a.mdl", OnnxEmbedder)


@pytest.mark.parametrize("name", ["campplus", "silero_vad"])
def test_a_damaged_network_works_or_gets_a_message(tiny, name):
    path, random = tiny / f"{name}.onnx", np.random.default_rng(0)
    whole, refused = path.read_bytes(), 0
    # The weights fill the middle, and any value of theirs is as good as another.
    places = np.unique(np.r_[: min(400, len(whole)), len(whole) - 300 : len(whole)])
    for place in random.choice(places, 30):
        path.write_bytes(whole[:place] + random.bytes(1) + whole[place + 1 :])
        try:
            load_network(vad=name == "silero_vad")
        except SpkrecError as error:
            refused += str(error).startswith(str(path))
    assert refused > 10
