import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from spkrec.io.text import read_map

SENTENCES = ["SA1", "SA2", "SI10", "SI20", "SI30", "SX1", "SX2", "SX3", "SX4", "SX5"]
SPEAKERS = ["TRAIN/DR1/FAAA0", "TEST/DR2/MBBB0", "TRAIN/DR4/MCCC0"]


def put(path, kind="WAV"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.zeros(800), 16000, format=kind)


def timit(root="corpus", speakers=SPEAKERS, suffix=".WAV", kind="NIST", case=str):
    for speaker in speakers:
        for sentence in SENTENCES:
            put(Path(root, case(f"{speaker}/{sentence}{suffix}")), kind)


def sentences(name, speaker="faaa0"):
    return [key.split("_")[1] for key, owner in read_map(f"data/{name}/utt2spk").items() if owner == speaker]


@pytest.mark.parametrize(
    ("protocol", "tested"),
    [("timit630", ["sa2"]), ("timit120", ["sa2", "si10", "si20", "si30"]), ("sa", ["sa1", "sa2"])],
)
def test_protocols_split_the_sentences(spkrec, protocol, tested):
    timit()
    spkrec("prepare-timit", f"--protocol={protocol}", "corpus", "data")
    assert sentences("test") == tested
    assert sentences("train") == [name.lower() for name in SENTENCES if name.lower() not in tested]
    assert read_map("data/train/spk2gender") == {"faaa0": "f", "mbbb0": "m", "mccc0": "m"}
    spkrec("validate-data", "data/train")


@pytest.mark.parametrize("folds", [3, 10])
def test_folds_test_every_sentence_once_and_never_train_on_it(spkrec, folds):
    timit()
    put("corpus/TRAIN/DR1/FDDD0/SA1.WAV")
    spkrec("prepare-timit", f"--folds={folds}", "corpus", "data")
    everything, tested = list(read_map("data/test/utt2spk")), []
    for fold in range(1, folds + 1):
        train, test = (read_map(f"data/fold{fold}/{name}/utt2spk") for name in ("train", "test"))
        assert sorted([*train, *test]) == everything
        assert set(train.values()) == set(test.values()) == {"faaa0", "mbbb0", "mccc0"}
        tested += test
    assert sorted(tested) == everything and len(tested) == 30
    assert "fddd0 is left out" in Path("data/incomplete").read_text()
    assert "nothing to train on" in spkrec.fails("prepare-timit", "--folds=1", "corpus", "other")


def test_only_tests_are_cut_and_only_if_they_are_longer(spkrec):
    timit()
    soundfile.write("corpus/TRAIN/DR1/FAAA0/SA2.WAV", np.zeros(48000), 16000)
    spkrec("prepare-timit", "--test-seconds=1", "corpus", "data")
    segments = read_map("data/test/segments")
    assert (segments["faaa0_sa2"], segments["mbbb0_sa2"]) == ("faaa0_sa2 1.000 2.000", "mbbb0_sa2 0 -1")
    assert not Path("data/train/segments").exists()
    spkrec("validate-data", "data/test")


def test_the_corpus_is_counted_beside_the_papers(spkrec):
    timit(speakers=[*SPEAKERS, "TRAIN/DR1/MDDD0"])
    spkrec("prepare-timit", "corpus", "data")
    spkrec(
        "describe-corpus",
        "--protocol=timit630",
        "--regions=data/spk2region",
        "data/train",
        "data/test",
        "out",
    )
    sets, regions = json.loads(Path("out").read_text())["tables"]
    assert sets[1] == ["train", "4", "36", "0.05", "Table 8: 630 speakers, 5,670 utterances"]
    assert regions[1] == ["1", "1 (50.0%)", "1 (50.0%)", "2 (50.0%)", "31 and 18"]
    assert regions[-1] == ["all", "3 (75.0%)", "1 (25.0%)", "4 (100.0%)", "438 and 192"]


def test_the_120_are_region_one_and_the_first_of_region_four(spkrec):
    regions = {1: range(100, 149), 2: range(5), 4: range(200, 300)}
    for region, numbers in regions.items():
        for number in numbers:
            for sentence in ("SA2", "SX1"):
                put(f"corpus/{'TEST' if number % 3 else 'TRAIN'}/DR{region}/M{number:04}/{sentence}.WAV")
    spkrec("prepare-timit", "--protocol=timit120", "corpus", "data")
    assert list(read_map("data/test/spk2utt")) == [f"m{n:04}" for n in (*range(100, 149), *range(200, 271))]


@pytest.mark.parametrize("layout", ["lower", "twins", "ntimit"])
def test_every_layout_gives_the_same_keys(spkrec, layout):
    timit("plain")
    spkrec("prepare-timit", "plain", "expected")
    if layout == "lower":
        timit("my corpus", case=str.lower)
    elif layout == "twins":
        timit("my corpus/data")
        timit("my corpus/data", suffix=".WAV.wav", kind="WAV")
    else:
        timit("my corpus", suffix=".flac", kind="FLAC", case=str.lower)
        put("my corpus/calib/lata01/tone1000.flac", "FLAC")
    spkrec("prepare-timit", "my corpus", "data")
    for name in ("train/utt2spk", "test/utt2dur", "incomplete"):
        assert Path("data", name).read_text() == Path("expected", name).read_text()


def test_incomplete_files_and_speakers_are_named_and_the_rest_goes_on(spkrec):
    timit()
    cut = Path("corpus/TRAIN/DR1/FAAA0/SX1.WAV")
    cut.write_bytes(cut.read_bytes()[:1500])
    put("corpus/TEST/DR3/FDDD0/SA2.WAV")
    spkrec("prepare-timit", "corpus", "data")
    listing = Path("data/incomplete").read_text()
    for fault in ("faaa0_sx1 is left out", "fddd0 has only 1 of 10", "fddd0 is left out"):
        assert fault in listing
        assert fault in spkrec.log
    assert (len(read_map("data/train/utt2spk")), len(read_map("data/test/utt2spk"))) == (26, 3)


def test_other_trees_are_refused(spkrec):
    put("other/speaker/one.wav")
    assert "laid out like" in spkrec.fails("prepare-timit", "other", "data")
    timit("one", SPEAKERS[:1])
    assert "two speakers" in spkrec.fails("prepare-timit", "one", "data")
    timit("both/timit")
    timit("both/ntimit")
    assert "name the folder of one copy" in spkrec.fails("prepare-timit", "both", "data")


KEY = Path("fs/Transcripts/FS01_SID_uttID2spkID_Dev.txt")
LABELS = {"FS01_SID_dev_0001": "CAPCOM2", "FS01_SID_dev_0002": "FD1"}
LINES = "".join(f"{key} {name}\n" for key, name in LABELS.items())


@pytest.fixture
def apollo():
    for stem in (*LABELS, "FS01_SID_eval_0001", "FS01_SAD_dev_0001"):
        put(f"fs/Audio/{stem[5:12]}/{stem}.wav")
    KEY.parent.mkdir()
    KEY.write_text(LINES)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\ufeff" + LINES.replace(" ", "\t").replace("\n", "\r\n\r\n"),
        LINES.replace("FS01_SID", "fs01_sid").replace(" ", ".wav "),
        LINES + LINES,
    ],
)
def test_apollo_joins_keys_and_audio_on_the_stem(spkrec, apollo, text):
    KEY.write_bytes(text.encode())
    spkrec("prepare-apollo", "fs", "data")
    assert read_map("data/labelled/utt2spk") == LABELS
    assert list(read_map("data/unlabelled/wav.scp")) == ["FS01_SID_eval_0001"]
    assert "passed over 1 recordings" in spkrec.log


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("FS01_SID_dev_0001 FD1", ":3: FS01_SID_dev_0001 is FD1 here, but CAPCOM2"),
        ("FS01_SID_eval_0001 fd1", ":3: fd1 is spelt FD1"),
        ("FS01_SID_eval_0001,FD1", ":3: expected 2 fields"),
    ],
)
def test_apollo_names_a_bad_line(spkrec, apollo, line, cause):
    KEY.write_text(LINES + line)
    assert cause in spkrec.fails("prepare-apollo", "fs", "data")


def test_apollo_names_missing_audio_twins_and_a_missing_key(spkrec, apollo):
    KEY.write_text(LINES + "FS01_SID_dev_0009 FD1\n")
    spkrec("prepare-apollo", "fs", "data")
    assert ":3: there is no audio" in Path("data/incomplete").read_text()
    shutil.copytree("fs/Audio", "fs/Copy")
    assert "keep one" in spkrec.fails("prepare-apollo", "fs", "data")
    KEY.unlink()
    assert "uttID2spkID" in spkrec.fails("prepare-apollo", "fs", "data")


@pytest.mark.parametrize("name", ["FS02_ASR_track2_uttID2spkID_Dev", "uttID2spkID.txt"])
def test_apollo_leaves_out_the_asr_task_of_a_full_release(spkrec, apollo, name):
    for stem in ("FS02_ASR_track2_dev_0001", "FS02_ASR_track2_eval_0001", "FS02_dev_001"):
        put(f"fs/Audio/ASR_track2/{stem}.wav")
    KEY.with_name(name).write_text("FS02_ASR_track2_dev_0001 Fd1\nFS02_ASR_track2_dev_0002 UNK\n")
    spkrec("prepare-apollo", "fs", "data")
    assert read_map("data/labelled/utt2spk") == LABELS
    assert list(read_map("data/unlabelled/wav.scp")) == ["FS01_SID_eval_0001"]
    assert "passed over 4 recordings" in spkrec.log and not Path("data/incomplete").read_text()
    KEY.unlink()
    assert "task" in spkrec.fails("prepare-apollo", "fs", "data")
