import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import assert_tables_close, read
from spkrec.errors import SpkrecError
from spkrec.io.audio import AudioSettings, read_duration
from spkrec.io.recordings import Recording

TIME = np.arange(32000) / 16000
TONE = 0.5 * np.sin(2 * np.pi * 440 * TIME) * np.hanning(len(TIME))
FORMATS = [
    *(("WAV", subtype, 1e-4) for subtype in ("PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
    *(("WAV", subtype, 0.02) for subtype in ("PCM_U8", "ULAW", "ALAW")),
    ("WAVEX", "PCM_16", 1e-4),
    ("FLAC", "PCM_16", 1e-4),
    ("NIST", "PCM_16", 1e-4),
    ("NIST", "ULAW", 0.02),
    ("OGG", "VORBIS", 0.05),
    ("OGG", "OPUS", 0.05),
    ("MP3", "MPEG_LAYER_III", 0.05),
]


def load(source, rate=16000, **settings):
    return Recording("key", source, {}).load(rate, AudioSettings(**settings))[:] / 32768


@pytest.mark.parametrize(("container", "subtype", "tolerance"), FORMATS)
def test_each_format_from_a_file_and_a_pipe_and_cut_short(container, subtype, tolerance):
    soundfile.write("a.audio", TONE, 16000, subtype, format=container)
    # FFmpeg drops the last half window of a Vorbis file that fits one page.
    expected = TONE[:-256] if subtype == "VORBIS" else TONE
    np.testing.assert_allclose(load("a.audio")[: len(expected)], expected, atol=tolerance)
    np.testing.assert_array_equal(load("cat a.audio |"), load("a.audio"))
    assert read_duration("a.audio") == pytest.approx(2, abs=0.1 if container in ("OGG", "MP3") else 0)
    content = Path("a.audio").read_bytes()
    for share in (0.001, 0.5, 0.9):
        Path("cut").write_bytes(content[: int(share * len(content))])
        with pytest.raises(SpkrecError, match=r"cut: .*(truncated|corrupt|empty)"):
            load("cut")


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
@pytest.mark.parametrize("length", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_placeholder_length_means_read_to_the_end(subtype, length):
    soundfile.write("a.wav", TONE, 16000, subtype)
    content = bytearray(Path("a.wav").read_bytes())
    struct.pack_into("<I", content, content.index(b"data") + 4, length)
    Path("a.wav").write_bytes(content)
    np.testing.assert_allclose(load("cat a.wav |"), TONE, atol=1e-4)


def test_channels_are_averaged_unless_one_is_chosen():
    soundfile.write("a.wav", np.column_stack([TONE, 0 * TONE]), 16000)
    np.testing.assert_allclose(load("a.wav"), TONE / 2, atol=1e-4)
    np.testing.assert_allclose(load("a.wav", channel=0), TONE, atol=1e-4)
    with pytest.raises(SpkrecError, match="channel=2"):
        load("a.wav", channel=2)


@pytest.mark.parametrize("gains", [(1, -1), (-0.8, 1), (1, -1, -1, 1), (1, 0, -1)])
@pytest.mark.parametrize("lead", [0, 300000])
def test_a_channel_that_cancels_the_others_is_turned_over(gains, lead):
    sound = np.append(np.zeros(lead), TONE)
    soundfile.write("a.wav", np.outer(sound, gains), 16000)
    np.testing.assert_allclose(load("a.wav"), sound * np.mean(np.abs(gains)) * np.sign(gains[0]), atol=1e-4)


def test_channels_that_only_differ_are_averaged_as_they_are():
    channels = np.random.default_rng(0).uniform(-0.2, 0.2, (len(TONE), 2)) + np.outer(TONE, [0.5, -0.1])
    soundfile.write("a.wav", channels, 16000)
    np.testing.assert_allclose(load("a.wav"), channels.mean(axis=1), atol=1e-4)


@pytest.mark.parametrize("rate", [8000, 44100])
def test_resampling_keeps_the_tone(rate):
    time = np.arange(20 * rate) / rate
    soundfile.write("a.wav", 0.5 * np.sin(2 * np.pi * 440 * time), rate)
    samples = load("a.wav")
    assert len(samples) == 320000
    expected = 0.5 * np.sin(2 * np.pi * 440 * np.arange(320000) / 16000)
    np.testing.assert_allclose(samples[200:-200], expected[200:-200], atol=1e-3)


def test_nan_garbage_absurd_headers_and_failed_pipes():
    soundfile.write("nan.wav", np.array([0, np.nan]), 16000, "FLOAT")
    Path("text.wav").write_text("this is not audio")
    soundfile.write("a.flac", TONE, 16000)
    content = bytearray(Path("a.flac").read_bytes())
    content[22:26] = b"\xff" * 4  # the count of samples
    Path("huge.flac").write_bytes(content)
    causes = {
        "nan.wav": "NaN",
        "text.wav": "not audio",
        "huge.flac": "limit",
        "cat a.flac; false |": "status 1",
    }
    for source, cause in causes.items():
        with pytest.raises(SpkrecError, match=cause):
            load(source)


def test_real_sphere_files(shared):
    paths = sorted((shared / "formats/sphere").glob("*.sph"))
    assert len(paths) > 4
    for path in paths:
        if "shorten" in path.name:
            with pytest.raises(SpkrecError, match="sph2pipe"):
                load(str(path))
        else:
            expected, rate = soundfile.read(path, always_2d=True)
            np.testing.assert_allclose(load(str(path), rate), expected.mean(axis=1), atol=1e-6)


def test_a_recording_is_decoded_once_for_all_its_segments(spkrec, wav_scp, speech):
    Path("wav.scp").write_text("long echo run >> count; cat long.wav |\nunused false |\n")
    Path("segments").write_text("b long 1.0 -1\na long 0 1\nc long 6 7.3\n")
    spkrec("compute-mfcc", "--segments=segments", wav_scp, "ark:cut.ark")
    assert Path("count").read_text() == "run\n"
    for key, samples in {"b": speech[16000:], "a": speech[:16000], "c": speech[96000:]}.items():
        soundfile.write(f"{key}.wav", samples, 16000)
    Path("parts.scp").write_text("b b.wav\na a.wav\nc c.wav\n")
    spkrec("compute-mfcc", "scp:parts.scp", "ark:parts.ark")
    assert_tables_close(read("ark:cut.ark"), read("ark:parts.ark"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a long 6 9", "outside"),
        ("a long 2 1", "cannot run"),
        ("a other 0 1", "no recording other"),
        ("a long 0,5 1", "numbers"),
    ],
)
def test_bad_segments(spkrec, wav_scp, line, cause):
    Path("segments").write_text(line)
    assert cause in spkrec.fails("compute-mfcc", "--segments=segments", wav_scp, "ark:x.ark")


def test_archives_of_audio_from_kaldi(spkrec, kaldi, wav_scp):
    kaldi("wav-copy scp:wav.scp ark,scp:wav.ark,inside.scp")
    spkrec("compute-mfcc", wav_scp, "ark:x.ark")
    for rspecifier in ("ark:cat wav.ark |", "scp:inside.scp"):
        spkrec("compute-mfcc", rspecifier, "ark:y.ark")
        assert_tables_close(read("ark:y.ark"), read("ark:x.ark"), atol=1e-4)
