"""Systems made from pretrained networks, here the tiny ones, and the audio that programs can give them."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from helpers import read
from spkrec import NoSpeechError, SpkrecError, System
from spkrec.features import pieces
from spkrec.system import folder as system_folder
from spkrec.system import listener
from spkrec.system.pretrained import pretrained_recogniser


def test_a_network_with_no_calibration_embeds_and_does_no_more(spkrec, tiny, voices):
    spkrec("create", f"--network={tiny}/wespeaker.onnx", "other")
    assert "no ready calibration" in spkrec.log
    spkrec("embed", "--system=other", voices[0][0], "ark:own.ark")
    Path("wav.scp").write_text(f"{voices[0][0]} {voices[0][0]}\n")
    spkrec("extract-embeddings", tiny / "wespeaker.onnx", "scp:wav.scp", "ark:table.ark")
    np.testing.assert_allclose(
        *(read(f"ark:{name}.ark")[voices[0][0]] for name in ("own", "table")), rtol=1e-5
    )
    for words in (["enroll", "other", "Ann"], ["identify", "other"], ["compare", "--system=other", "a.wav"]):
        assert "--preset pretrained" in spkrec.fails(*words, voices[0][0])


def test_create_replaces_nothing(spkrec, team, voices):
    assert "is a system already" in spkrec.fails("create", team)
    assert "holds other files" in spkrec.fails("create", os.path.dirname(voices[0][0]))
    assert "not a folder" in spkrec.fails("create", voices[0][0])
    assert "not an ONNX file" in spkrec.fails("create", f"--network={voices[0][0]}", "new")
    assert not os.path.exists("new")


def test_a_moved_system_needs_nothing_else_and_notices_a_changed_network(spkrec, team, voices, tiny):
    spkrec("enroll", team, "Ann", *voices[0][:2])
    shutil.move(team, "moved")
    shutil.rmtree(tiny)
    script = "import sys, spkrec; print(spkrec.System('moved').identify(sys.argv[1]).name, *sys.modules)"
    name, *modules = subprocess.check_output([sys.executable, "-c", script, voices[0][2]], text=True).split()
    assert name == "Ann" and not {"onnx", "torch", "huggingface_hub", "scipy"} & set(modules)
    for path in (paths := list(Path("moved").glob("*.onnx"))):
        whole = path.read_bytes()
        path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        assert f"{path.name}, has been changed" in spkrec.fails("identify", "moved", voices[0][2])
        path.write_bytes(whole)
    assert len(paths) == 2


def test_compare(spkrec, team, voices):
    pairs = [voices[0][:2], voices[0][1::-1], [voices[0][0], voices[1][0]]]
    same, turned, different = (spkrec("compare", f"--system={team}", *pair).split() for pair in pairs)
    assert same == turned and same[0] == "same" and different[0] == "different"
    found = System(team).compare(*pairs[0])
    assert found and json.loads(spkrec("compare", "--json", f"--system={team}", *pairs[0])) == vars(found)
    assert not System(team).compare(*pairs[0], threshold=found.llr + 1)


def test_embed_writes_the_good_files_and_names_the_bad(spkrec, tiny, voices):
    shutil.copy(voices[0][0], "a clip.wav")
    Path("bad.wav").write_text("not audio")
    assert "1 of 5 files" in spkrec.fails(
        "embed", "a clip.wav", "bad.wav", os.path.dirname(voices[1][0]), "v.npz"
    )
    spkrec("embed", "a clip.wav", "ark:v.ark")
    with np.load("v.npz") as stored:
        assert list(stored) == ["a clip.wav", *voices[1]]
        np.testing.assert_array_equal(stored["a clip.wav"], read("ark:v.ark")["a%20clip.wav"])
        np.testing.assert_array_equal(list(stored.values())[1:], System().embed(voices[1]))
    before = Path("v.npz").read_bytes()
    os.mkdir("empty")
    assert "3 of 3 files" in spkrec.fails("embed", "empty", "bad.wav", "gone.wav", "v.npz")
    assert Path("v.npz").read_bytes() == before
    assert "the output comes last" in spkrec.fails("embed", *voices[0])


def test_whatever_a_program_holds_gives_the_same_vector(team, voices, monkeypatch):
    system, path = System(team), voices[0][0]
    (samples, rate), content = soundfile.read(path), Path(path).read_bytes()

    class Tensor:
        def __array__(self, dtype=None, copy=None):
            return samples[None]

    reading, writing = os.pipe()
    os.close(writing)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    with open(path, "rb") as stream, open(path) as text, open(reading, "rb") as empty_pipe:
        sources = [Path(path), "-", content, bytearray(content), io.BytesIO(content), stream]
        sources += [Tensor(), np.array([samples, samples]), np.column_stack([samples, samples])]
        np.testing.assert_allclose(system.embed(sources, rate=rate), [system.embed(path)] * 9, atol=1e-4)
        assert not stream.closed
        for wrong, cause in [
            (text, "'rb'"),
            (empty_pipe, "the open file"),
            (3, "not a int"),
            (b"x", "the bytes"),
        ]:
            with pytest.raises(SpkrecError, match=cause):
                system.embed(wrong)
    with pytest.raises(NoSpeechError, match="the array at index 1"):
        system.embed([samples, 0 * samples], rate=rate)


def test_many_clips_get_the_answers_that_each_gets_alone(team, voices):
    system = System(team)
    for number, paths in enumerate(voices):
        system.enroll(f"voice {number}", os.path.dirname(paths[0]))
    paths = [path for own in voices for path in own] * 4
    together = system.identify(paths)
    assert [decision.path for decision in together] == paths
    assert [decision.llr for decision in together[:9]] == pytest.approx(
        [system.identify(path).llr for path in paths[:9]], abs=1e-4
    )
    assert [decision.name for decision in system.identify(os.path.dirname(paths[3]))] == ["voice 1"] * 3
    good, bad = system.answers([paths[0], "gone.wav"], name="voice 0")
    assert good.name == "voice 0" and isinstance(bad, SpkrecError)
    with pytest.raises(SpkrecError, match="put it in a list"):
        system.verify("voice 0", os.path.dirname(paths[0]))
    with pytest.raises(SpkrecError, match="top=0"):
        system.identify(paths[0], top=0)
    with pytest.raises(SpkrecError, match="name=1089"):
        system.enroll(1089, paths[0])


def test_any_rate_from_8_khz(team, voices):
    system, (samples, own) = System(team), soundfile.read(voices[0][0])
    for rate in (8000, 11025, 48000):
        assert np.isfinite(system.embed(soxr.resample(samples, own, rate), rate=rate)).all()
    with pytest.raises(SpkrecError, match="the least is 8000"):
        system.embed(samples, rate=7000)


def test_a_long_recording_is_the_mean_of_its_pieces_of_speech(team, voices, monkeypatch):
    system, parts = System(team), [soundfile.read(path, 30000)[0] for path in voices[0][:2]]
    expected = system.embed(parts, rate=16000)
    monkeypatch.setattr(pieces, "LONG_SAMPLES", 60000)
    monkeypatch.setattr(listener, "PIECE_SAMPLES", 30000)
    whole = np.hstack([parts[0], 0 * parts[0], parts[1]])
    found = system.embed(whole, rate=16000)
    assert np.abs(found - expected.mean(axis=0)).max() < 0.05 * np.abs(expected[0] - expected[1]).max()
    assert system.enroll("Ann", whole, rate=16000).seconds == len(whole) / 16000


def test_a_beep_never_reaches_the_embedder(tiny, voices):
    (front_end,), (samples, rate) = pretrained_recogniser("campplus").front_ends, soundfile.read(voices[0][0])
    beep = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(8000) / rate)
    plain, beeped = front_end.extract([32768 * samples, 32768 * np.hstack([beep, samples, beep])])
    assert len(plain) - 8 <= len(beeped) <= len(plain)
    with pytest.raises(NoSpeechError):
        front_end.extract([32768 * beep])


def test_the_systems_channel_is_the_default_and_a_mono_file_is_taken_as_it_is(spkrec, team, voices):
    system_folder.write_system(team, system_folder.open_system(team).recogniser, channel=1)
    left, right = (soundfile.read(paths[0], 30000)[0] for paths in voices[:2])
    system, call = System(team), np.column_stack([left, right])
    np.testing.assert_allclose(*system.embed([call, right], rate=16000))
    np.testing.assert_allclose(system.embed(call, rate=16000, channel=0), system.embed(left, rate=16000))


def test_a_kill_at_any_rename_leaves_the_old_system_or_the_new(team, tiny, monkeypatch):
    old, new = system_folder.open_system(team).recogniser, pretrained_recogniser(f"{tiny}/wespeaker.onnx")
    rename, found = os.replace, []

    def rename_and_look(source, target):
        rename(source, target)
        opened = system_folder.open_system(team)
        found.append((opened.recogniser.branches[0].embedder, opened.channel))

    monkeypatch.setattr(os, "replace", rename_and_look)
    system_folder.write_system(team, new, channel=1)
    before, after = (old.branches[0].embedder, -1), (new.branches[0].embedder, 1)
    assert found == [before, before, after, after]
    assert len(list(Path(team).glob("*.onnx"))) == 2 and "next" not in Path(team, "system.json").read_text()
