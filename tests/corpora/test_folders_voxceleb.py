import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import read
from media import encode
from spkrec.corpora.folders import find_audio, read_speaker_folders, write_set
from spkrec.io.datadir import read_data

NOISE = np.random.default_rng(0).uniform(-0.3, 0.3, 4000)


def put(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file:
        soundfile.write(file, NOISE, 16000, format="WAV")


def test_folders_take_compressed_audio_and_video_and_say_nothing_of_apple_doubles(capsys):
    names = ["a.3gp", "b.AIFF", "c.amr", "d.m4a", "e.MOV", "f.mp4", "g.webm", "h.wma"]
    for name in (*names, "._d.m4a", "._notes.txt", "__MACOSX/._d.m4a"):
        put(f"ann/{name}")
    assert list(find_audio("ann")) == names
    assert not capsys.readouterr().err
    put("ann/notes.txt")
    assert list(find_audio("ann")) == names
    assert "passed over 1 " in capsys.readouterr().err


@pytest.mark.parametrize("name", ["two\nlines.wav", "day\r1/a.wav", os.fsdecode(b"caf\xe9.wav")])
def test_a_name_that_wav_scp_cannot_hold_is_listed_by_a_link(spkrec, name):
    put("corpus/ann/plain.wav")
    try:
        put(f"corpus/ann/{name}")
    except OSError:
        pytest.skip("this file system refuses such a name")
    for _ in range(2):
        write_set(read_speaker_folders("corpus"), "data")
    spkrec("compute-mfcc", "scp:data/wav.scp", "ark:x.ark")
    np.testing.assert_array_equal(*read("ark:x.ark").values())
    os.remove(f"corpus/ann/{name}")
    write_set(read_speaker_folders("corpus"), "data")
    assert not os.listdir("data/links")


TESTED = [f"id1000{speaker}/video/0000{clip}.wav" for speaker in (1, 2) for clip in (1, 2)]
TRAINED = [f"id0001{speaker}/video/00001.m4a" for speaker in (2, 5)]


@pytest.fixture
def voxceleb():
    for key in (*TESTED, "id10003/video/00001.wav"):
        put(f"vox1/wav/{key}")
    for key in TRAINED:
        encode(f"vox2/dev/aac/{key}", NOISE, 16000)
    encode("vox2/test/aac/id00017/video/00001.m4a", NOISE, 16000)
    for name, impostor in (("list_test_all2.txt", TESTED[2]), ("list_test_hard.txt", TESTED[3])):
        Path("vox1", name).write_text(f"1 {TESTED[0]} {TESTED[1]}\n0 {TESTED[0]} {impostor}\n")


@pytest.mark.parametrize(("trials", "impostor"), [("extended", TESTED[2]), ("hard", TESTED[3])])
def test_voxceleb2_trains_for_the_extended_and_hard_trials(spkrec, voxceleb, trials, impostor):
    assert "--train-corpus" in spkrec.fails("prepare-voxceleb", f"--trials={trials}", "vox1", "data")
    spkrec("prepare-voxceleb", f"--trials={trials}", "--train-corpus=vox2", "vox1", "data")
    assert read_data("data/train").files["utt2dur"] == dict.fromkeys(TRAINED, "0.250")
    assert list(read_data("data/test").speaker_of) == [TESTED[1], impostor]
    spkrec("compute-mfcc", "scp:data/train/wav.scp", "ark:x.ark")
    assert list(read("ark:x.ark")) == TRAINED


def test_voxceleb_trains_on_no_clip_twice_and_on_no_tested_speaker(spkrec, voxceleb):
    converted = TRAINED[0].replace(".m4a", ".wav")
    put(f"vox2/dev/aac/{converted}")
    shutil.copytree("vox1/wav/id10002", "vox2/dev/aac/id10002")
    options = ("prepare-voxceleb", "--list=vox1/list_test_all2.txt", "--train-corpus=vox2")
    spkrec(*options, "vox1", "data")
    assert list(read_data("data/train").speaker_of) == [converted, TRAINED[1]]
    assert "verification" in spkrec.fails(*options, "--task=identification", "vox1", "data")
    assert "dev/aac" in spkrec.fails(*options, "--train-corpus=.", "vox1", "data")
