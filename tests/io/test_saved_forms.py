"""Text files as editors and spreadsheets save them: the same result, or a message with the cause."""

import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from helpers import ROOT
from spkrec.errors import SpkrecError
from spkrec.io.datadir import read_data
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_lines
from spkrec.io.trials import read_scores, read_trials
from spkrec.pipeline.launchers.scheduler_config import parse_config

DATA = {
    "wav.scp": "ré a.wav\nrb b.wav\n",
    "segments": "zoë1 ré 0 1.5\nzoë2 ré 1.5 -1\nbob1 rb 0.25 2\n",
    "utt2spk": "zoë1 zoë\nzoë2 zoë\nbob1 bob\n",
    "spk2utt": "zoë zoë1 zoë2\nbob bob1\n",
    "utt2session": "zoë1 a\nzoë2 b\nbob1 a\n",
}
FILES = DATA | {
    "trials": "zoë zoë1 target\nbob zoë1 nontarget\n",
    "scores": "bob zoë1 -2.5\nzoë zoë1 1e3\n",
    "list": "zoë1\nbob1\n",
    "vectors": "zoë1 [ 1.5 -2 ]\nbob1 [ 0 3 ]\n",
    "one": "[ 4 5 ]\n",
    "table.scp": "zoë1 one\nbob1 one\n",
    "recipe.conf": "# sizes\nrank = 7\nwho zoë\n",
    "queue.conf": "command submit -V\noption mem=* -l mem=$0\n",
}
SAME = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "spreadsheet": lambda text: text.replace(" ", "\t").replace("\n", "\t\r\n") + "\t\t\r\n",
    "typed": lambda text: "\n" + text.replace(" ", "  ").replace("\n", " \n\n ").rstrip(),
}


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def quoted(text):
    return "".join('"' + line.replace(" ", '"\t"') + '"\n' for line in text.splitlines())


def save(**changed):
    for name, text in (FILES | changed).items():
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def read_everything():
    trials = read_trials("trials")
    script = (
        '. "$0"; option rank 1 -; option who "" -; read_config recipe.conf set_option; echo "$rank|$who|"'
    )
    return [
        {
            name: {key: value.split() for key, value in lines.items()}
            for name, lines in read_data(".").files.items()
        },
        [trials.models, trials.tests, trials.target.tolist(), read_scores("scores", trials).tolist()],
        read_keys(["list"]),
        [(key, array.tolist()) for name in ("ark:vectors", "scp:table.scp") for key, array in Table(name)],
        parse_config(read_lines("queue.conf"), "queue.conf").submission({"mem": "2G"}).split(),
        subprocess.check_output(["bash", "-euc", script, ROOT / "utils/options.sh"]),
    ]


@pytest.mark.parametrize("form", SAME)
def test_ordinary_forms_give_the_same_result(form):
    save()
    expected = read_everything()
    assert expected[1][3] == [1000, -2.5] and expected[-1].decode() == "7|zoë|\n"
    save(**{name: SAME[form](text) for name, text in FILES.items() if name != "one"})
    assert read_everything() == expected


@pytest.mark.parametrize(
    "change", [quoted, lambda text: text.replace(" ", ","), lambda text: text.replace(" ", "; ")]
)
def test_a_spreadsheet_s_lists_give_the_same_result(change):
    save()
    expected = read_everything()
    save(**{name: change(FILES[name]) for name in (*DATA, "trials", "scores", "table.scp")})
    assert read_everything() == expected


@pytest.mark.parametrize("name", [name for name in FILES if name not in ("one", "recipe.conf")])
def test_utf_16_is_named(name):
    save(**{name: ("\ufeff" + FILES[name]).encode("utf-16-le")})
    with pytest.raises(SpkrecError, match=f"{name}: not UTF-8 text"):
        read_everything()


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        *((name, decomposed, "accents are encoded") for name in (*DATA, "scores")),
        ("utt2spk", lambda text: text.replace("bob1", '"bob1"'), "quotation marks"),
        ("utt2spk", lambda text: text.replace("bob1", "Bob1"), "Bob1 and bob1 differ only in letter case"),
        ("wav.scp", lambda text: text.replace("rb", "rb\u200b"), "an invisible character"),
        ("utt2spk", lambda text: text.replace("2 zoë", decomposed("2 zoë")), "a speaker has two spellings"),
        ("vectors", lambda text: text.replace(".", ","), "key zoë1: .*'1,5' is not a number"),
        ("vectors", lambda text: text.replace("[", "").replace("]", ""), r"between \[ and \]"),
        ("vectors", lambda text: text.replace(" ", ","), "after a space or a tab"),
        ("vectors", lambda text: text.replace("\n", "\r"), "must end in LF or CRLF"),
    ],
)
def test_other_forms_get_their_cause_and_no_advice_to_drop_data(name, change, cause):
    save(**{name: change(FILES[name])})
    with pytest.raises(SpkrecError, match=cause) as refusal:
        read_everything()
    assert name in str(refusal.value) and "fix-data" not in str(refusal.value)


def test_tools_point_to_a_lookalike(spkrec):
    save(list=decomposed(FILES["list"]), vectors=decomposed(FILES["vectors"]))
    assert "accents are encoded" in spkrec.fails("subset-data", "--utt-list=list", ".", "part")
    assert "accents are encoded" in spkrec.fails("train-backend", "ark:vectors", "utt2spk", "model")


def test_a_speaker_whose_folders_are_spelt_in_two_ways_is_not_taken_for_two(spkrec):
    for folder in ("train/ann", "enroll/bob", "enroll/zoë", "test/bob", decomposed("test/zoë")):
        Path("corpus", folder).mkdir(parents=True)
        Path("corpus", folder, "a.wav").touch()
    assert "a speaker has two spellings" in spkrec.fails("prepare-custom", "corpus", "data")


@pytest.mark.skipif(sys.platform == "darwin", reason="file names are always UTF-8 here")
def test_a_locale_that_cannot_spell_a_file_name():
    save(**{"table.scp": "a zoë.ark\n"})
    done = subprocess.run(
        [sys.executable, "-m", "spkrec", "copy-table", "scp:table.scp", "ark:out"],
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and done.stderr.endswith("is not ascii text; set PYTHONUTF8=1\n")
