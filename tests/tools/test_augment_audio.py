from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import assert_tables_close, read
from spkrec.io.datadir import DataDir, read_data
from spkrec.numerics import threads as parallel

EFFECTS = ("--augment=reverb,eq,noise,telephone", "--speed=0.9", "--seed=3")


@pytest.fixture
def data(wav_scp):
    DataDir(
        {
            "wav.scp": {"long": "long.wav", "short": "cat short.wav |"},
            "segments": {"a1": "long 0 2", "a2": "long 2 -1", "b1": "short 0 1"},
            "utt2spk": {"a1": "ann", "a2": "ann", "b1": "bob"},
            "utt2session": {"a1": "monday", "a2": "friday", "b1": "monday"},
            "spk2gender": {"ann": "f", "bob": "m"},
            "utt2num_frames": {"a1": "198", "a2": "500", "b1": "98"},
        }
    ).write("data")


def audio_of(folder):
    return {key: soundfile.read(path)[0] for key, path in read_data(folder).files["wav.scp"].items()}


def write_clips(clips, rate=16000):
    for number, samples in enumerate(clips.values()):
        soundfile.write(f"{number}.wav", samples, rate)
    sources = {key: f"{number}.wav" for number, key in enumerate(clips)}
    DataDir({"wav.scp": sources, "utt2spk": dict.fromkeys(clips, "ann")}).write("data")


def test_copies_keep_their_speakers_and_sessions_unless_the_speed_changes(spkrec, data):
    spkrec("augment-audio", "--augment=noise", "data", "noisy")
    spkrec("augment-audio", "--speed=0.8", "data", "slow")
    noisy, slow = read_data("noisy").files, read_data("slow").files
    assert noisy["utt2spk"] == {"a1-aug": "ann", "a2-aug": "ann", "b1-aug": "bob"}
    assert noisy["utt2session"] == {"a1-aug": "monday", "a2-aug": "friday", "b1-aug": "monday"}
    assert slow["spk2utt"] == {"sp0.8-ann": "sp0.8-a1 sp0.8-a2", "sp0.8-bob": "sp0.8-b1"}
    assert slow["utt2session"]["sp0.8-a2"] == "sp0.8-friday"
    assert slow["spk2gender"] == {"sp0.8-ann": "f", "sp0.8-bob": "m"}
    assert (slow["utt2dur"]["sp0.8-a1"], len(audio_of("slow")["sp0.8-a1"])) == ("2.500", 40000)
    assert not {"segments", "utt2num_frames"} & slow.keys()
    spkrec("combine-data", "data", "noisy", "slow", "all")
    assert "9 utterances of 4 speakers" in spkrec("validate-data", "all")


def test_a_file_holds_its_segment_with_the_noise_asked_for(spkrec, data, speech):
    spkrec("augment-audio", "--augment=noise", "--min-snr=20", "--max-snr=20", "data", "noisy")
    clean = speech[32000:] / 32768
    noise = audio_of("noisy")["a2-aug"] - clean
    assert 10 * np.log10(clean @ clean / (noise @ noise)) == pytest.approx(20, abs=0.5)


def test_order_jobs_and_threads_change_nothing(spkrec, data, monkeypatch):
    monkeypatch.setattr(parallel, "thread_count", lambda: 1)
    spkrec("augment-audio", *EFFECTS, "data", "whole")
    for speaker in ("ann", "bob"):
        Path("list").write_text(speaker)
        spkrec("subset-data", "--spk-list=list", "data", "part")
        spkrec("augment-audio", *EFFECTS, "part", speaker)
    assert_tables_close(audio_of("ann") | audio_of("bob"), audio_of("whole"))
    for path in Path("data").iterdir():
        path.write_text("\n".join(reversed(path.read_text().splitlines())))
    monkeypatch.setattr(parallel, "thread_count", lambda: 3)
    spkrec("augment-audio", *EFFECTS, "data", "reversed")
    assert_tables_close(audio_of("reversed"), audio_of("whole"))


def test_compute_features_augments_alike_in_any_number_of_jobs(spkrec, data):
    effects, plain = (
        ("--augment=reverb,noise", "--augment-share=1", "--speed=1.1"),
        ("--vad=false", "--cmn=none"),
    )
    spkrec("augment-audio", *effects, "--suffix=", "data", "copy")
    spkrec("compute-features", *plain, "scp:copy/wav.scp", "ark:stored")
    for job in (1, 2):
        audio = (f"--shard={job}/2", "--segments=data/segments", "scp:data/wav.scp")
        spkrec("compute-features", *effects, *plain, *audio, f"ark:{job}")
    assert_tables_close(read("ark:1") | read("ark:2"), read("ark:stored"), atol=0.5)  # 16-bit rounding


def test_loud_audio_is_scaled_and_not_clipped(spkrec):
    write_clips({"u": np.sin(2 * np.pi * 500 * np.arange(8000) / 8000).clip(-0.1, 0.1) * 9.99}, 8000)
    spkrec("augment-audio", "--augment=noise", "--max-snr=10", "--sample-frequency=8000", "data", "copy")
    magnitudes = np.abs(audio_of("copy")["u-aug"])
    assert len(magnitudes) == 8000 and 1 <= np.sum(magnitudes > 0.9999) <= 2
    assert np.corrcoef(audio_of("copy")["u-aug"], audio_of("data")["u"])[0, 1] > 0.94


def test_silent_short_and_oddly_named_clips_are_all_copied_inside_the_output(spkrec, speech):
    keys = ["../../up", "Zoë", "zoë", "$(true)|", "é" * 300]
    write_clips({"silent": np.zeros(900), "empty": speech[:0]} | dict.fromkeys(keys, speech[:9]))
    spkrec("augment-audio", *EFFECTS, "--suffix=", "data", "my copy")
    copies = audio_of("my copy")
    assert not copies.pop("sp0.9-silent").any() and not len(copies.pop("sp0.9-empty"))
    assert {key: len(samples) for key, samples in copies.items()} == {f"sp0.9-{key}": 10 for key in keys}
    assert len({path.name.lower() for path in Path("my copy/audio").glob("*.wav")}) == 7


def test_bad_input_is_named_and_leaves_no_data_directory(spkrec, data):
    assert "give --augment or --speed" in spkrec.fails("augment-audio", "data", "copy")
    assert "another folder" in spkrec.fails("augment-audio", *EFFECTS, "data", "./data/")
    for option in ("--suffix=a b", "--sample-frequency=0"):
        assert option.partition("=")[0] in spkrec.fails("augment-audio", *EFFECTS, option, "data", "copy")
    soundfile.write("long.wav", np.zeros(16000), 16000)
    assert "segments: key a1: the segment" in spkrec.fails("augment-audio", *EFFECTS, "data", "copy")
    Path("long.wav").write_text("corrupt")
    assert "wav.scp: key long: long.wav: corrupt" in spkrec.fails("augment-audio", *EFFECTS, "data", "copy")
    assert not Path("copy/wav.scp").exists()
