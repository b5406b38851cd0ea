"""Audio past `LONG_SAMPLES` goes by pieces. Here the limits are shrunk, and the whole is the judge."""

import tracemalloc
from pathlib import Path

import kaldiio
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as some

from helpers import assert_tables_close, read
from spkrec.features import frontend, pieces
from spkrec.io import codec
from spkrec.tools.common import audio_tools


@pytest.fixture
def shrink(monkeypatch):
    def apply():
        for module, name, value in (
            (pieces, "LONG_SAMPLES", 40000),
            (pieces, "PIECE_SAMPLES", 20000),
            (pieces, "_PIECE_FRAMES", 50),
            (frontend, "LONG_FRAMES", 100),
            (codec, "_BLOCK_VALUES", 1000),
        ):
            monkeypatch.setattr(module, name, value)

    return apply


@given(some.integers(0, 300), some.integers(1, 50), some.integers(0, 60))
def test_pieces_cover_everything_once_with_their_margins(count, size, margin):
    places, covered = np.arange(count), []
    for padded, own in pieces.pieces(count, size, margin):
        covered += list(places[padded][own])
        assert own.start == margin or padded.start == 0
        assert padded.stop - padded.start - own.stop == margin or padded.stop == count
    assert covered == list(places)


@pytest.mark.parametrize(
    "command",
    [
        "compute-mfcc",
        "compute-mfcc --snip-edges=false --sample-frequency=22050",
        "compute-mfcc --segments=segments --frame-length=400 --frame-shift=7",
        "compute-plp",
        "compute-ssc",
        "compute-pitch",
        "compute-features --cmn-window=40 --min-cmn-window=70 --vad-range=3 --subsample=2",
        "compute-features --feature=rcc --center --cmn-window=90 --cmn-voiced --norm-vars --vad-range=3",
        "compute-features --feature=fbank --cmn=utterance --norm-vars --cmn-share=0.5 --delta-order=0",
        "compute-features --cmn=none --segments=segments --vad-range=3",
        "compute-features --feature=pncc --cmn=warp --center --cmn-window=91 --vad-range=3",
    ],
)
def test_pieces_give_the_features_of_the_whole(spkrec, wav_scp, shrink, command):
    Path("segments").write_text("d long 0.5 -1\nb long 3 4\nc long 1 6\na long 0 1\ne short 0 1\n")
    spkrec(*command.split(), wav_scp, "ark:whole.ark")
    shrink()
    spkrec(*command.split(), wav_scp, "ark:pieces.ark")
    assert_tables_close(read("ark:pieces.ark"), read("ark:whole.ark"), atol=2e-3, rtol=1e-4)


def test_pieces_give_the_pulses_of_the_whole(spkrec, wav_scp, shrink):
    spkrec("compute-glomm", wav_scp, "ark:whole.ark")
    shrink()
    spkrec("compute-glomm", wav_scp, "ark:pieces.ark")
    whole, joined = read("ark:whole.ark")["long"], read("ark:pieces.ark")["long"]
    # Rounding can tip the choice between two peaks of nearly one height. Rows have unit norm.
    assert len(joined) == pytest.approx(len(whole), abs=3)
    assert np.mean((whole @ joined.T).max(axis=1) > 0.99) > 0.99


@pytest.mark.parametrize("form", ["ark:", "ark,t:", *(f"--compression-method={n} ark:" for n in (1, 3, 5))])
def test_a_matrix_written_in_blocks_is_the_same_bytes(spkrec, wav_scp, shrink, form):
    *method, prefix = form.split()
    options = ["--compress", *method] if method else []
    spkrec("compute-mfcc", wav_scp, "ark:x.ark")
    spkrec("copy-table", *options, "ark:x.ark", f"{prefix}whole.ark")
    shrink()
    spkrec("copy-table", *options, "ark:x.ark", f"{prefix}blocks.ark")
    assert Path("blocks.ark").read_bytes() == Path("whole.ark").read_bytes()
    assert dict(kaldiio.load_ark("blocks.ark"))["long"].shape == read("ark:x.ark")["long"].shape


def test_a_long_recording_is_augmented_by_pieces(spkrec, wav_scp, speech, shrink):
    Path("utt2spk").write_text("long a\nshort a\n")
    spkrec("augment-audio", "--augment=eq", ".", "whole")
    shrink()
    spkrec("augment-audio", "--augment=eq", ".", "pieces")
    whole, joined = (soundfile.read(next(Path(name).glob("audio/long*")))[0] for name in ("whole", "pieces"))
    assert len(joined) == len(speech) and np.corrcoef(whole, joined)[0, 1] > 0.99


@pytest.mark.parametrize("options", [[], ["--segments=segments"]])
def test_memory_holds_the_features_and_not_the_samples(spkrec, speech, shrink, monkeypatch, options):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    samples = np.tile(speech, 100)
    soundfile.write("a.wav", samples, 16000, "PCM_32")
    Path("wav.scp").write_text("a a.wav\n")
    Path("segments").write_text("".join(f"{start} a {start} {start + 5}\n" for start in range(0, 690, 5)))
    shrink()
    monkeypatch.setattr(pieces, "_PIECE_FRAMES", 2000)
    monkeypatch.setattr(audio_tools, "_SAMPLES_PER_BATCH", 100000)
    tracemalloc.start()
    spkrec("compute-features", *options, "scp:wav.scp", "ark:x.ark")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.7 * len(samples) * 4


def test_a_long_recording_is_screened_by_pieces(spkrec, speech, shrink):
    silence = np.zeros(len(speech), np.int16)
    soundfile.write("late.wav", np.append(silence, speech), 16000)
    soundfile.write("silent.wav", silence, 16000)
    Path("wav.scp").write_text("late late.wav\nsilent silent.wav\n")
    Path("front_end.conf").write_text("--high-freq=3800\n")
    shrink()
    spkrec("screen-audio", "--front-end=front_end.conf", ".", "refused")
    (line,) = Path("refused").read_text().splitlines()
    assert line.startswith("silent ") and "no speech in any part" in line
