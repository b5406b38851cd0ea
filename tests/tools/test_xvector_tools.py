import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from helpers import read, write
from spkrec import cli
from spkrec.embedders.neural.xvector_settings import XvectorSettings, random_start
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.io import records
from spkrec.io.models import load_model, save_model
from spkrec.io.tables import Table
from spkrec.io.text import read_map, write_map
from spkrec.pipeline.checkpoints import Checkpoints
from spkrec.pipeline.chunks import Chunks, list_sources, split

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")
TRAIN = ("train-xvector", "--batch-size=16", "--min-chunk=30", "--max-chunk=50")


def voices(takes, seed):
    """Six speakers who differ only in which column echoes the first, which no single frame shows."""
    random, frames = np.random.default_rng(seed), {}
    for speaker in range(6):
        for take in range(takes):
            values = random.normal(size=(random.integers(25, 120), 7))
            values[:, 1 + speaker] = np.roll(values[:, 0], 1)
            frames[f"s{speaker}-{take}"] = (5 * values + 20).astype("f4")
    return frames


@pytest.fixture(autouse=True)
def one_torch_thread():
    """So that results are the same on any number of cores, and threads do not spin on a busy machine."""
    if find_spec("torch"):
        import_module("torch").set_num_threads(1)


@pytest.fixture
def corpus():
    frames = voices(20, 0)
    write("ark,scp:feats.ark,feats.scp", frames)
    write_map("utt2spk", {key: key[:2] for key in frames})
    return frames


@needs_torch
@pytest.mark.parametrize("bfloat16", ["true", "false"])
def test_a_network_learns_voices_and_tells_new_utterances_apart(spkrec, corpus, bfloat16):
    write("ark:new.ark", voices(10, 1))
    errors = []
    for epochs in (0.01, 12):
        spkrec(*TRAIN, f"--epochs={epochs}", f"--bfloat16={bfloat16}", "scp:feats.scp", "utt2spk", "x.mdl")
        held_out = float(spkrec.log.rpartition("accuracy ")[2].partition("%")[0])
        spkrec("extract-xvectors", "x.mdl", "ark:new.ark", "ark:x.ark")
        vectors = np.array(list(read("ark:x.ark").values())).reshape(6, 10, -1)
        distances = np.linalg.norm(vectors[:, 5:, None] - vectors[:, :5].mean(1), axis=-1)
        errors.append(np.mean(distances.argmin(-1) != np.arange(6)[:, None]))
    assert errors[0] > 0.2
    assert errors[1] < 0.05
    assert held_out > 70  # of six utterances; seeds give 78 to 97, and chance is 17


@needs_torch
@pytest.mark.parametrize("command", [("train-vae",), ("train-clstm", "--filters=8", "--cells=32")])
def test_the_vae_and_the_clstm_learn_voices_for_a_back_end(spkrec, command):
    random = np.random.default_rng(0)
    spectra = random.normal(0, 0.5, (6, 16))
    frames = {f"s{n % 6}-{n}": np.float32(9 + random.normal(spectra[n % 6], 1, (60, 16))) for n in range(120)}
    write("ark,scp:feats.ark,feats.scp", frames)
    write_map("utt2spk", {key: key[:2] for key in list(frames)[:90]})
    spkrec(*command, *TRAIN[1:], "--epochs=8", "--held-out=0.2", "scp:feats.scp", "utt2spk", "net.mdl")
    assert float(spkrec.log.rpartition("accuracy ")[2].partition("%")[0]) > 90
    spkrec("extract-xvectors", "net.mdl", "scp:feats.scp", "ark:vectors")
    spkrec("train-backend", "ark:vectors", "utt2spk", "plda.mdl")
    spkrec("score-speakers", "plda.mdl", "ark:vectors", "utt2spk", "ark:vectors", "ark:scores")
    assert np.mean([row.argmax() == int(key[1]) for key, row in read("ark:scores").items()][90:]) > 0.9


@needs_torch
@pytest.mark.parametrize(
    "command",
    [
        (*TRAIN, "--epochs=0.6"),
        ("train-vae", *TRAIN[1:], "--epochs=0.4", "--num-components=4"),
        ("train-clstm", *TRAIN[1:], "--epochs=0.4", "--filters=4", "--cells=8"),
        ("train-uai", "--steps=5", "--batch-size=8", "--adversary-steps=2", "x.mdl"),
    ],
    ids=lambda command: command[0],
)
def test_an_interrupted_run_resumes_to_the_same_bytes(spkrec, corpus, monkeypatch, command):
    write("ark,scp:wide.ark,wide.scp", {key: np.tile(frames, 2) for key, frames in corpus.items()})
    save_model("x.mdl", random_start(14, 2, XvectorSettings())[0].exported)
    words = [*command, "--round-steps=3", "scp:wide.scp", "utt2spk"]
    spkrec(*words, "whole.mdl")
    spkrec(*words, "--seed=1", "other.mdl")
    save = Checkpoints.save

    def save_and_stop(self, point):
        save(self, point)
        raise KeyboardInterrupt

    for name in ("_noted", "_command"):
        monkeypatch.setattr(records, name, None)
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save_and_stop)
        assert cli.run(["--record=done", *words, "broken.mdl"]) == 130
    spkrec("--record=done", *words, "broken.mdl")
    assert "resuming" in spkrec.log
    assert "progress: 3/" not in spkrec.log
    assert Path("broken.mdl").read_bytes() == Path("whole.mdl").read_bytes()
    assert load_model("other.mdl", OnnxEmbedder) != load_model("whole.mdl", OnnxEmbedder)
    assert not Path("broken.mdl.training").exists()


def test_chunks_are_runs_of_their_speakers_frames_and_never_from_a_held_out_utterance(corpus):
    keys = list(corpus)
    for copy, prefix in enumerate(["", "", "sp0.9-"]):
        marked = {
            prefix + key: [[copy, number, time, len(corpus[key])] for time in range(len(corpus[key]))]
            for number, key in enumerate(keys)
        }
        write(f"ark,scp:{copy}.ark,{copy}.scp", {key: np.float32(rows) for key, rows in marked.items()})
    tables = [Table(f"scp:{copy}.scp") for copy in range(3)]
    settings = XvectorSettings(min_chunk=30, max_chunk=50, held_out=0.25)
    kept, held_out = split(list_sources(tables, read_map("utt2spk"))[0], settings)
    speakers = sorted({source.speaker for source in kept})
    assert (len(held_out), len(speakers)) == (30, 12)
    seen = set()
    for chunks, labels in Chunks(tables, kept, speakers, 4).batches(80, settings, np.random.default_rng(0)):
        assert 30 <= chunks.shape[1] <= 50
        for chunk, label in zip(chunks.astype(int), labels, strict=True):
            copy, number, start, length = chunk[0]
            assert speakers[label] == ("sp0.9-" if copy == 2 else "") + keys[number][:2]
            assert list(chunk[:, 2]) == [(start + time) % length for time in range(len(chunk))]
            assert start + len(chunk) <= length or start == 0
            seen.add((copy, keys[number]))
    assert {key for _, key in seen} == corpus.keys() - {source.key for source in held_out}
    assert {copy for copy, _ in seen} == {0, 1, 2}


@needs_torch
def test_bad_training_input_is_named(spkrec, corpus):
    def error(*words, utt2spk="utt2spk"):
        return spkrec.fails(*TRAIN, *words, utt2spk, "x.mdl")

    write("ark,scp:narrow.ark,narrow.scp", {"s0-0": np.ones((30, 3))})
    write("ark,scp:others.ark,others.scp", {"stranger": np.ones((30, 7))})
    write_map("one", {"s0-0": "s0", "s0-1": "s0"})
    write_map("more", {"s0-0": "s0", "s1-0": "s1", "absent": "s1"})
    assert "narrow.scp: key s0-0: its shape is (30, 3)" in error("scp:feats.scp", "scp:narrow.scp")
    assert "others.scp has none of the utterances" in error("scp:feats.scp", "scp:others.scp")
    assert "give it as scp:FILE" in error("ark:feats.ark")
    assert "at least two speakers" in error("scp:feats.scp", utt2spk="one")
    assert "feats.scp has no entry for absent" in error("scp:feats.scp", utt2spk="more")
    assert "8 dimensions, not 7" in spkrec.fails("train-clstm", "scp:feats.scp", "utt2spk", "x.mdl")
    save_model("narrow.mdl", random_start(3, 2, XvectorSettings())[0].exported)
    assert "not frames of 3" in spkrec.fails("train-uai", "narrow.mdl", "scp:feats.scp", "utt2spk", "x.mdl")
    assert "--batch-size times --max-chunk" in error("--batch-size=100000000", "scp:feats.scp")


def test_bad_frames_are_named_in_extraction(spkrec):
    save_model("x.mdl", random_start(7, 2, XvectorSettings())[0].exported)
    for frames, cause in [
        (np.ones((9, 3)), "shape"),
        (np.ones(7), "shape"),
        (np.full((9, 7), 1e30), "not finite"),
    ]:
        write("ark:in.ark", {"good": np.ones((9, 7)), "bad": frames})
        message = spkrec.fails("extract-xvectors", "x.mdl", "ark:in.ark", "ark:out.ark")
        assert "key bad: " in message
        assert cause in message


def test_without_pytorch_extraction_works_and_training_says_what_to_install(corpus):
    def run(*words):
        code = "import sys; sys.modules['torch'] = None; from spkrec.cli import main; main()"
        return subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)

    save_model("x.mdl", random_start(7, 2, XvectorSettings())[0].exported)
    assert run("extract-xvectors", "x.mdl", "scp:feats.scp", "ark:x.ark").stderr.endswith(
        "done 120, failed 0\n"
    )
    refused = run("train-xvector", "scp:feats.scp", "utt2spk", "y.mdl")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "neural" in refused.stderr
