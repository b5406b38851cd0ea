"""Compressed audio and video. The judge is the ffmpeg program; the tests at the end need only PyAV."""

import io
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import soundfile

from media import encode, ffmpeg, needs_ffmpeg
from spkrec.errors import SpkrecError
from spkrec.io.audio import AUDIO_SUFFIXES, AudioSettings, read_blocks, read_duration, stored_rate

RANDOM = np.random.default_rng(0)
# Quiet, loud and then a tone, so that a variable bit rate varies.
SOUND = np.concatenate([np.zeros(9000), RANDOM.uniform(-0.3, 0.3, 30000), 0.3 * np.sin(np.arange(33000) / 9)])
VIDEO = "-map 1:v -c:v mpeg4"
# Each file's name, and how ffmpeg writes it. Those named pipe* cannot be gone back to.
WRITTEN = {
    **{f"{rate}.mp3": f"-ar {rate} -q:a 4" for rate in (8000, 22050, 44100)},
    **{f"{rate}.m4a": f"-ar {rate}" for rate in (8000, 16000, 44100)},
    **{f"{rate}.ogg": f"-ar {rate} -page_duration 200000" for rate in (8000, 44100)},
    **{
        f"a.{suffix}": ""
        for suffix in ("opus", "webm", "mka", "aac", "wma", "aiff", "caf", "au", "w64", "wv")
    },
    **{f"b.{suffix}": "-ac 2" for suffix in ("mp3", "m4a", "opus", "flac", "oga", "wav")},
    **{f"video.{suffix}": VIDEO for suffix in ("mp4", "mov", "mkv", "avi", "ts")},
    "video.flv": "-map 1:v -ar 44100",
    "video.3gp": f"{VIDEO} -c:a aac",
    "surround.m4a": "-ac 6",
    "eight.wv": "-ac 8",
    "alac.m4a": "-c:a alac",
    "fast.m4a": "-movflags +faststart",
    "deep.flac": "-sample_fmt s32",
    "mp3.wav": "-c:a libmp3lame",
    "adpcm.wav": "-c:a adpcm_ms",
    "gsm.wav": "-c:a gsm_ms -ar 8000",
    "rf64.wav": "-rf64 always -c:a pcm_s24le",
    "tagged.aac": "-write_id3v2 1 -metadata title=é",
    "art.mp3": "-map 1:v -c:v png -write_xing 0",
    "pipe.mp3": "-q:a 4 -ar 44100",
    "pipe.flac": "",
    "pipe.wav": "-ac 2",
    "pipe.webm": "-live 1",
    "pipe.mp4": "-movflags empty_moov -frag_duration 300000",
}
# Cut or wrapped with `-c copy`: the source, and more options.
COPIED = {
    **{f"cut.{suffix}": (f"b.{suffix}", "-ss 0.4 -t 0.7") for suffix in ("flac", "mp3", "m4a", "opus")},
    "cut.ogg": ("44100.ogg", "-ss 0.4 -t 0.7"),
    "wrapped.opus": ("a.webm", ""),
    "wrapped.ogg": ("b.flac", ""),
    "wrapped.mp4": ("b.mp3", ""),
    "wrapped.caf": ("alac.m4a", ""),
}
# Nothing in these says where they end.
OPEN_ENDED = ("video.ts", "art.mp3", "pipe.mp3", "pipe.wav")


def samples_of(content, rate=None, channel=0):
    stream = io.BytesIO(content)
    blocks = read_blocks(stream, rate or stored_rate(stream), AudioSettings(channel))
    return np.concatenate([np.empty(0), *blocks]) / 32768


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every file, and ffmpeg's decoding of its first channel, from three runs of it."""
    folder = tmp_path_factory.mktemp("media")
    soundfile.write(folder / "in.wav", SOUND, 48000)
    outputs = [
        f"-map 0:a {options} {'-seekable 0' * name.startswith('pipe')} {name}"
        for name, options in WRITTEN.items()
    ]
    ffmpeg(f"-i in.wav -f lavfi -i color=s=32x32:r=1:d=1 {' '.join(outputs)}", folder)
    inputs = [f"{options} -i {source}" for source, options in COPIED.values()]
    outputs = [f"-map {index}:a -c copy {name}" for index, name in enumerate(COPIED)]
    ffmpeg(" ".join(inputs + outputs), folder)
    names = [*WRITTEN, *COPIED]
    outputs = [
        f"-map {index}:a -af pan=mono|c0=c0 -c:a pcm_f32le {name}.wav" for index, name in enumerate(names)
    ]
    ffmpeg(" ".join([f"-i {name}" for name in names] + outputs), folder)
    return folder


@needs_ffmpeg
@pytest.mark.parametrize("name", [*WRITTEN, *COPIED])
def test_samples_agree_with_ffmpeg(folder, name, capfd):
    expected, rate = soundfile.read(folder / f"{name}.wav")
    content = (folder / name).read_bytes()
    samples = samples_of(content)
    assert name.endswith(AUDIO_SUFFIXES) and stored_rate(io.BytesIO(content)) == rate
    # Older releases of ffmpeg leave the encoder's padding at the end of an MP4 track.
    is_mp4 = content[4:8] == b"ftyp"
    assert abs(len(expected) - len(samples)) <= 1152 * is_mp4 and len(samples) > 0.6 * rate
    count = min(len(samples), len(expected))
    np.testing.assert_allclose(samples[:count], expected[:count], atol=1e-4)
    assert read_duration(str(folder / name)) == pytest.approx(len(samples) / rate, abs=0.25)
    assert not capfd.readouterr().err


@needs_ffmpeg
@pytest.mark.parametrize("name", [name for name in (*WRITTEN, *COPIED) if name not in OPEN_ENDED])
def test_a_file_cut_short_is_refused(folder, name, capfd):
    content = (folder / name).read_bytes()
    for share in (0.31, 0.57, 0.83):
        with pytest.raises(SpkrecError, match="truncated"):
            samples_of(content[: int(share * len(content))])
    assert not capfd.readouterr().err


@needs_ffmpeg
@pytest.mark.parametrize(
    "name", ["b.flac", "pipe.flac", "b.m4a", "a.webm", "b.opus", "b.mp3", "a.aac", "b.wav"]
)
def test_tags_at_either_end_change_nothing(folder, name):
    content = (folder / name).read_bytes()
    before, after = b"ID3\3\0\0\0\0\1\x48" + bytes(200), b"TAGTitle".ljust(128, b"\0")
    np.testing.assert_array_equal(samples_of(before + content + after), samples_of(content))


@needs_ffmpeg
@pytest.mark.parametrize(
    "names",
    [
        "44100.ogg 44100.ogg",
        "44100.ogg a.opus 8000.ogg b.oga",
        "44100.mp3 44100.mp3",
        "22050.mp3 art.mp3 b.mp3",
        "a.aac tagged.aac",
        "b.flac b.flac",
    ],
)
def test_joined_files_give_every_part(folder, names):
    contents = [(folder / name).read_bytes() for name in names.split()]
    parts = [samples_of(content, 16000) for content in contents]
    joined, expected = samples_of(b"".join(contents), 16000), np.concatenate(parts)
    np.testing.assert_allclose(joined[:23000], expected[:23000], atol=1e-4)
    # As in ffmpeg, an MP3 file after the first keeps its encoder's padding.
    assert len(joined) == pytest.approx(len(expected), abs=1500 if "mp3" in names else 2)
    assert joined @ joined == pytest.approx(expected @ expected, rel=0.02)


@needs_ffmpeg
def test_flac_files_joined_by_ffmpeg_go_on_past_the_first_header(folder):
    Path("list").write_text("file b.flac\nfile b.flac\n")
    Path("b.flac").write_bytes((folder / "b.flac").read_bytes())
    ffmpeg("-f concat -i list -c copy both.flac")
    one = samples_of(Path("b.flac").read_bytes())
    np.testing.assert_array_equal(samples_of(Path("both.flac").read_bytes()), np.tile(one, 2))


@needs_ffmpeg
def test_damage_gives_one_message_or_samples_and_no_noise(folder, capfd):
    random, refused = np.random.default_rng(1), 0
    for name in WRITTEN:
        for reach in (100, 1000, 10**9):
            content = np.fromfile(folder / name, np.uint8)
            content[random.integers(0, min(reach, len(content)), 3)] = random.integers(0, 256, 3)
            try:
                assert np.isfinite(samples_of(content.tobytes(), 16000)).all()
            except SpkrecError:
                refused += 1
    assert refused > len(WRITTEN) / 2 and not capfd.readouterr().err


@needs_ffmpeg
def test_a_video_without_sound_says_so():
    ffmpeg("-f lavfi -i color=s=32x32:r=1:d=1 -c:v mpeg4 a.mp4")
    with pytest.raises(SpkrecError, match="no sound"):
        samples_of(Path("a.mp4").read_bytes())


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.webm", "libopus"), ("a.mp3", "mp3")])
def test_lossy_files_give_the_sound_that_was_encoded_across_blocks(name, codec):
    tone = 0.3 * np.sin(np.arange(300000) / 9)
    encode(name, tone, 48000, codec)
    samples = samples_of(Path(name).read_bytes())
    assert len(samples) == len(tone)
    np.testing.assert_allclose(samples[5000:-5000], tone[5000:-5000], atol=0.05)


def sealed(page):
    """An Ogg page with its checksum put right, bit by bit as the format defines it."""
    checksum = 0
    for byte in page[:22] + bytes(4) + page[26:]:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = (checksum << 1 ^ 0x04C11DB7 * (checksum >> 31)) & 0xFFFFFFFF
    return page[:22] + checksum.to_bytes(4, "little") + page[26:]


@pytest.mark.parametrize("count", [15000, len(SOUND)])
@pytest.mark.parametrize("ending", ["no flag", "empty packet", "page of an empty packet", "empty page"])
def test_opus_may_end_as_android_and_telegram_end_it(ending, count):
    encode("a.opus", SOUND[:count], 48000, "libopus")
    content = Path("a.opus").read_bytes()
    start = content.rfind(b"OggS")
    page, table_end = content[start:], 27 + content[start + 26]
    next_header = page[:18] + bytes([page[18] + 1]) + page[19:26]
    last_pages = {
        "no flag": [page[:5] + b"\0" + page[6:]],
        "empty packet": [page[:26] + bytes([page[26] + 1]) + page[27:table_end] + b"\0" + page[table_end:]],
        "page of an empty packet": [page, next_header + b"\1\0"],
        "empty page": [page, next_header + b"\0"],
    }[ending]
    Path("b.opus").write_bytes(content[:start] + b"".join(map(sealed, last_pages)))
    np.testing.assert_array_equal(samples_of(Path("b.opus").read_bytes())[:count], samples_of(content))
    assert read_duration("b.opus") == pytest.approx(count / 48000, abs=0.05)
    with pytest.raises(SpkrecError, match="corrupt"):
        samples_of(content[:start] + b"".join(last_pages))


PLAYLISTS = {
    "concat": "ffconcat version 1.0\nfile '{}'\n",
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:1.5,\n{}\n#EXT-X-ENDLIST\n",
}


class Witness(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_error(404)


@pytest.mark.parametrize("suffix", ["m3u8", "mp3"])
@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_opens_no_other_file_and_no_url(kind, suffix, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    encode("other.aac", SOUND, 48000)
    with HTTPServer(("127.0.0.1", 0), Witness) as server:
        server.asked, url = [], f"http://127.0.0.1:{server.server_port}/other.aac"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for target in ("other.aac", os.path.abspath("other.aac"), url):
            Path(f"a.{suffix}").write_text(PLAYLISTS[kind].format(target))
            with pytest.raises(SpkrecError, match="not audio"):
                read_duration(f"a.{suffix}")
        server.shutdown()
    assert not server.asked


def test_an_error_while_resampling_is_the_only_line_and_wav_and_flac_need_no_pyav():
    encode("whole.mp3", SOUND.repeat(5), 44100, "mp3")
    Path("a.mp3").write_bytes(Path("whole.mp3").read_bytes()[:-9000])
    soundfile.write("a.wav", SOUND, 44100, "PCM_24")
    soundfile.write("a.flac", SOUND, 44100)
    Path("good.scp").write_text("a a.wav\nb a.flac\n")
    Path("bad.scp").write_text("a a.mp3\n")
    script = """if True:
        import sys
        from spkrec import cli
        assert cli.run(["compute-mfcc", "scp:good.scp", "ark:x.ark"]) == 0 and "av" not in sys.modules
        sys.argv[1:] = ["compute-mfcc", "scp:bad.scp", "ark:y.ark"]
        cli.main()"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    counts, error = done.stderr.splitlines()
    assert counts == "done 2, failed 0" and "a.mp3: truncated" in error
