from pathlib import Path

import pytest

from spkrec.io.datadir import read_data

FILES = {
    "wav.scp": "r2 cat two.wav |\nr1 cat one file.wav |\n",
    "segments": "b-1 r2 0 1\na-2 r1 1 2.5\na-1 r1 0 1\n",
    "utt2spk": "b-1 b\na-2 a\na-1 a\n",
    "spk2gender": "b f\na M\n",
}


def make(folder="data", restyle=str.encode, **changes):
    Path(folder).mkdir()
    for name, text in (FILES | {name.replace("_", "."): text for name, text in changes.items()}).items():
        if text is not None:
            Path(folder, name).write_bytes(restyle(text))
    return folder


@pytest.mark.parametrize(
    "restyle",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \n\n").rstrip().encode(),
        lambda text: "".join(line.replace(" ", "\t", 1) for line in text.splitlines(True)).encode(),
    ],
)
def test_files_as_users_save_them(restyle):
    assert read_data(make("saved", restyle)) == read_data(make())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"utt2spk": None}, "needs the file utt2spk"),
        ({"utt2spk": "a-1 a\na-1 b\n"}, "utt2spk:2: duplicate key a-1"),
        ({"utt2spk": "a-1 Ann Lee\n"}, "utt2spk:1: expected 2 fields"),
        ({"utt2spk": "a-1 a\na-2 a\n"}, "segments has b-1"),
        ({"wav_scp": "r1 x |\n"}, "wav.scp lacks r2"),
        ({"wav_scp": "r1 x |\nr2 gone.wav\n"}, "key r2: gone.wav: No such file"),
        ({"spk2utt": "a a-1\nb b-1 a-2\n"}, "disagree on a"),
        ({"spk2gender": "a x\nb f\n"}, "neither m nor f"),
        ({"restyle": lambda text: text.encode("utf-16")}, "save it as UTF-8"),
    ],
)
def test_validation_names_the_cause(spkrec, changes, cause):
    assert cause in spkrec.fails("validate-data", make(**changes))


def test_fixing_sorts_names_what_it_drops_and_keeps_a_backup(spkrec):
    spkrec("fix-data", make(wav_scp="r1 x |\nr1 x |\n", spk2utt="stale line\n"))
    assert "dropped b-1" in spkrec.log
    assert Path("data/utt2spk").read_text() == "a-1 a\na-2 a\n"
    assert Path("data/spk2utt").read_text() == "a a-1 a-2\n"
    assert next(Path("data/.backup").glob("*/utt2spk")).read_text() == FILES["utt2spk"]
    assert "2 utterances of 1 speakers" in spkrec("validate-data", "data")


def test_split_parts_combine_to_the_whole(spkrec):
    spkrec("split-data", make(), 2)
    assert list(read_data("data/split2/1").speaker_of) == ["a-1", "a-2"]
    spkrec("combine-data", "data/split2/2", "data/split2/1", "joined")
    assert read_data("joined").files == read_data("data").files | {"spk2utt": {"a": "a-1 a-2", "b": "b-1"}}
    assert "1 to 2 parts" in spkrec.fails("split-data", "data", 3)


def test_combining_whole_recordings_with_segments(spkrec):
    make("whole", wav_scp="c-1 x |\n", utt2spk="c-1 c\n", segments=None, spk2gender=None)
    spkrec("combine-data", make(), "whole", "both")
    assert read_data("both").files["segments"]["c-1"] == "c-1 0 -1"
    assert "output comes last" in spkrec.fails("combine-data", "data", "whole")
    make("clash", utt2spk="b-1 a\na-2 a\na-1 b\n")
    assert "two different values" in spkrec.fails("combine-data", "data", "clash", "new")


def test_subsets(spkrec):
    spkrec("subset-data", "--per-speaker=1", make(), "each")
    assert list(read_data("each").speaker_of) == ["a-1", "b-1"]
    Path("list").write_text("b\n")
    spkrec("subset-data", "--spk-list=list", "data", "b")
    assert list(read_data("b").files["wav.scp"]) == ["r2"]
    assert "has no b" in spkrec.fails("subset-data", "--utt-list=list", "data", "none")
