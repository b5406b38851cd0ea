"""prepare-custom: tests that are also trained on, and other toolkits' vectors."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import read, write
from spkrec.io import copies
from spkrec.io.text import read_map, write_lines, write_map

PREPARE = ("prepare-custom", "c", "data")


@pytest.fixture
def voices():
    """Files of one length, which all open with silence."""
    random = np.random.default_rng(0)
    for name in ("train", "enroll", "test"):
        for speaker in ("ann", "bob"):
            Path("c", name, speaker).mkdir(parents=True)
            for number in (1, 2):
                samples = np.append(np.zeros(3000), random.normal(0, 0.1, 29000))
                soundfile.write(f"c/{name}/{speaker}/{number}.wav", samples, 8000)


def as_flac(source, target):
    soundfile.write(target, *soundfile.read(source, dtype="int16"), format="FLAC")


def as_link(source, target):
    os.symlink(os.path.abspath(source), target)


@pytest.mark.parametrize("trials", ["", "ann ann/1.wav target\nbob ann/1.wav nontarget\n"])
@pytest.mark.parametrize("name", ["train", "enroll"])
@pytest.mark.parametrize("copy", [shutil.copy, as_link, as_flac])
def test_a_test_that_is_also_learnt_from_is_refused(spkrec, voices, copy, name, trials):
    copy("c/test/bob/2.wav", f"c/{name}/bob/3.flac")
    if trials:
        Path("c/trials").write_text(trials)
    assert f"the test bob/2.wav is the same audio as bob/3.flac in {name}" in spkrec.fails(*PREPARE)
    assert not Path("data").exists()


def test_a_copy_of_a_lossy_file_is_found_and_silence_is_no_copy(spkrec, voices):
    for name in ("train", "test"):
        soundfile.write(f"c/{name}/ann/silent.wav", np.zeros(8000), 8000)
    soundfile.write("c/test/ann/3.ogg", *soundfile.read("c/test/ann/1.wav"))
    spkrec(*PREPARE)
    assert Path("data/protocols").read_text() == "all trials\n"
    shutil.copy("c/test/ann/3.ogg", "c/train/bob")
    assert "ann/3.ogg is the same audio as bob/3.ogg" in spkrec.fails(*PREPARE)


def test_files_that_differ_early_are_not_decoded(spkrec, voices, monkeypatch):
    monkeypatch.setattr(copies, "_GLANCE", 4000)
    monkeypatch.setattr(copies, "_samples", pytest.fail)
    spkrec(*PREPARE)


@pytest.mark.parametrize(
    ("times", "is_apart"), [("2 4", True), ("1.8 -1", True), ("0 2", False), ("1 3", False), ("0 -1", False)]
)
def test_other_segments_of_a_recording_are_other_audio(spkrec, voices, times, is_apart):
    for name, span in (("enroll", "0 2"), ("test", times)):
        write_map(f"c/{name}/wav.scp", {who: f"enroll/{who}/1.wav" for who in ("ann", "bob")})
        write_map(f"c/{name}/segments", {f"{who}-{name}": f"{who} {span}" for who in ("ann", "bob")})
        write_map(f"c/{name}/utt2spk", {f"{who}-{name}": who for who in ("ann", "bob")})
    if is_apart:
        assert spkrec(*PREPARE) == "" and len(read_map("data/test/segments")) == 2
    else:
        assert "ann-test is the same audio as ann-enroll" in spkrec.fails(*PREPARE)


def test_one_pool_serves_a_list_that_compares_nothing_with_itself(spkrec, voices):
    shutil.rmtree("c/enroll")
    os.symlink("test", "c/enroll")
    lines = ["ann/1.wav,ann/2.wav", "ann/2.wav,bob/1.wav"]
    write_lines("c/trials.csv", lines)
    spkrec(*PREPARE)
    assert Path("data/trials").read_text() == "ann/1.wav ann/2.wav target\nann/2.wav bob/1.wav nontarget\n"
    assert Path("data/protocols").read_text() == "trials\n"
    for model in ("bob/1.wav", "bob"):
        write_lines("c/trials.csv", [*lines, f"{model},bob/1.wav"])
        assert f"`{model} bob/1.wav` compares audio with itself" in spkrec.fails(*PREPARE)


@pytest.fixture
def extracted():
    """A Kaldi recipe's folder. Keys repeat between the sets, and one test has no vector."""
    random, vectors = np.random.default_rng(0), {}
    speaker_of = {f"{who}{number}": who for who in "ab" for number in range(4)}
    os.mkdir("v2"), os.chdir("v2")
    for name in ("train", "enroll", "test"):
        write_map(f"data/{name}/utt2spk", speaker_of)
        vectors[name] = {key: random.normal(size=3) for key in speaker_of if (name, key) != ("test", "b3")}
        stem = f"exp/nnet/xvectors_{name}/xvector"
        write(f"ark,scp:{stem}.1.ark,{stem}.scp", vectors[name])
    os.chdir("..")
    return vectors


@pytest.mark.parametrize("form", ["folder", "scripts", "copied into the sets"])
def test_an_extractor_s_vectors_are_found_and_a_missing_one_is_lost(spkrec, extracted, form):
    scripts = ",".join(f"v2/exp/nnet/xvectors_{name}/xvector.scp" for name in extracted)
    if form == "copied into the sets":
        for name in extracted:
            shutil.copytree(f"v2/exp/nnet/xvectors_{name}", f"v2/data/{name}", dirs_exist_ok=True)
        shutil.rmtree("v2/exp")
    option = {"folder": "v2/exp/nnet", "scripts": scripts}.get(form, "xvector.scp")
    spkrec("prepare-custom", f"--embeddings={option}", "v2/data", "data")
    assert "1 of 8 utterances have no vector" in spkrec.log
    for name, vectors in extracted.items():
        found = read(f"scp:data/{name}/embeddings.scp")
        assert list(found) == list(vectors)
        np.testing.assert_allclose(list(found.values()), list(vectors.values()), rtol=1e-6)
    spkrec("fix-data", "data/test")
    assert "8 utterances" in spkrec("validate-data", "data/test")
    assert list(read_map("data/test/embeddings.scp.lost")) == ["b3"]


def test_vectors_that_cannot_serve(spkrec, extracted):
    command = ("prepare-custom", "--embeddings=v2/exp/nnet", "v2/data", "data")
    assert "--max-lost" in spkrec.fails(*command, "--max-lost=0")
    write("ark,scp:copy.ark,v2/exp/nnet/xvectors_test/xvector.scp", extracted["train"])
    assert "a0 is the same audio as a0 in train" in spkrec.fails(*command)
    os.remove("v2/data/test/utt2spk")
    assert "it has no utt2spk" in spkrec.fails(*command)


@pytest.mark.parametrize("script", ["embeddings.scp", "xvector.scp", "feats.scp"])
def test_a_directory_without_audio_is_checked_and_fixed(spkrec, extracted, script):
    shutil.copy("v2/exp/nnet/xvectors_test/xvector.scp", f"v2/data/test/{script}")
    assert f"{script} lacks b3" in spkrec.fails("validate-data", "v2/data/test")
    spkrec("fix-data", "v2/data/test")
    assert "dropped b3" in spkrec.log and "7 utterances" in spkrec("validate-data", "v2/data/test")
