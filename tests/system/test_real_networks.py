"""The real networks, on real speech, against an independent run: Kaldi's features and the untouched graph."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import soundfile
from onnx import numpy_helper

from helpers import read
from spkrec import NoSpeechError, System
from spkrec.backends.transforms import unit_length
from spkrec.features.speech_detector import SpeechDetector
from spkrec.io.audio import AudioSettings
from spkrec.io.recordings import Recording
from spkrec.numerics.onnx_session import import_onnxruntime
from spkrec.system.networks import load_detector, load_network


@pytest.fixture(scope="module")
def readers(shared):
    """Two stretches of four seconds from each of three readers, at 16 kHz."""
    files = sorted((shared / "speech/dev-clean").rglob("*.opus"))
    chosen = [files[len(files) * third // 3] for third in range(3)]
    whole = [Recording("", str(path), {}).load(16000, AudioSettings()) for path in chosen]
    return [[samples[start : start + 64000].astype(np.int16) for start in (0, 64000)] for samples in whole]


def test_embeddings_agree_with_an_independent_run(spkrec, networks, kaldi, readers):
    for number, (clip, _) in enumerate(readers):
        soundfile.write(f"{number}.wav", clip[: 64000 - 17000 * number], 16000)
    Path("wav.scp").write_text("".join(f"{number} {number}.wav\n" for number in range(3)))
    kaldi("compute-fbank-feats --dither=0 --num-mel-bins=80 scp:wav.scp ark:fbank.ark")
    session = import_onnxruntime().InferenceSession(networks / "campplus.onnx")
    expected = []
    for banks in read("ark:fbank.ark").values():
        frames = np.maximum(banks - 2 * np.log(32768), np.log(np.finfo(np.float32).eps)).astype(np.float32)
        expected.append(session.run(None, {"x": (frames - frames.mean(axis=0))[None]})[0][0])
    for int8, least in ((False, 0.9999), (True, 0.985)):
        spkrec(
            "extract-embeddings", "--vad=false", f"--int8={int8}", "campplus", "scp:wav.scp", "ark:own.ark"
        )
        own = np.array(list(read("ark:own.ark").values()))
        assert np.vecdot(unit_length(own), unit_length(np.array(expected))).min() > least


def test_the_rewritten_detector_agrees_with_the_original(networks, readers):
    original, rewritten = SpeechDetector((networks / "silero_vad.onnx").read_bytes()), load_detector()
    clips = [np.hstack([clip for own in readers for clip in own]), readers[0][0][:9000]]
    assert rewritten != original
    for expected, found in zip(original.probabilities(clips), rewritten.probabilities(clips), strict=True):
        np.testing.assert_allclose(found, expected, atol=2e-3)
    assert np.ptp(original.probabilities(clips)[0]) > 0.9


def test_the_default_network_is_known_by_what_it_computes(networks):
    model = onnx.load(networks / "campplus.onnx")
    model.doc_string = "other bytes"
    onnx.save(model, "renamed.onnx")
    assert load_network("renamed.onnx", vad=False).is_default
    weights = next(tensor for tensor in model.graph.initializer if list(tensor.dims) == [128, 320, 5])
    weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights)[::-1].copy(), weights.name))
    onnx.save(model, "retrained.onnx")
    other = load_network("retrained.onnx", vad=False)
    assert not other.is_default and other.embedder.graph == Path("retrained.onnx").read_bytes()


def test_a_created_system_names_readers_and_hears_no_speech_in_other_sounds(networks, readers):
    system = System.create("team")
    for number, (clip, _) in enumerate(readers[:2]):
        system.enroll(f"reader {number}", clip, rate=16000)
    decisions = system.identify([clip for _, clip in readers], rate=16000)
    assert [decision.name for decision in decisions] == ["reader 0", "reader 1", None]
    assert system.compare(*readers[2], rate=16000) and not system.compare(
        readers[0][0], readers[2][0], rate=16000
    )
    times = np.arange(48000) / 16000
    melody = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 5, 2, 7, 11, 4, 0, 7]).repeat(4000) / 12)
    sounds = {
        "silence": 0 * times,
        "hiss": np.random.default_rng(0).normal(0, 0.05, len(times)),
        "hum": sum(np.sin(2 * np.pi * 50 * order * times) / (9 * order) for order in range(1, 9)),
        "beeps": 0.3 * np.sin(2 * np.pi * 800 * times) * (times % 0.5 < 0.25),
        "music": sum(np.sin(2 * np.pi * order * melody * times) / (9 * order) for order in range(1, 6))
        * np.exp(-8 * (times % 0.25)),
    }
    for kind, outcome in zip(sounds, system.answers(list(sounds.values()), rate=16000), strict=True):
        assert isinstance(outcome, NoSpeechError), kind


def test_a_very_quiet_recording_is_heard_as_the_same_voice(networks, readers):
    clip = readers[0][0]
    quiet = (clip * (150 / np.abs(clip).max())).astype(np.int16)
    assert System().compare(clip, quiet, rate=16000).same
