"""The fuzzer, briefly, and one case of each kind of fault that it can find."""

import os
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT, random_gmm, read, write
from spkrec.backends.back_end import BackEnd, Cohort
from spkrec.backends.cosine import Cosine
from spkrec.backends.elm import Elm
from spkrec.backends.transforms import Layer, Transform
from spkrec.embedders.ivector import Extractor
from spkrec.errors import SpkrecError
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.io.models import read_model, save_model
from spkrec.system.speakers import Addition, Speaker, SpeakerStore
from spkrec.tools.common.options import Parser

UBM = random_gmm(3, 2, np.random.default_rng(0))
ELM = Elm(np.ones((2, 4)), np.ones(4), np.ones((1, 4)), ("a",))


def test_every_parser_reads_a_damaged_file_or_refuses_it_in_one_line():
    done = subprocess.run(
        [sys.executable, ROOT / "tests/fuzz.py", "25"],
        capture_output=True,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.stdout.endswith(" 0 kinds of fault\n"), done.stdout + done.stderr


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Extractor(np.ones((3, 2)), 0), "loadings"),
        (Extractor(np.ones((3, 2, 1), int), 0), "loadings"),
        (Extractor(np.ones((3, 2, 1)), "0"), "ubm_fingerprint"),
        (Transform(2, (Layer(np.ones(1)),)), "mean"),  # which would broadcast without a word
        (Transform(2, (UBM,)), "layers"),
        (replace(ELM, speakers=("a", "b")), "outputs"),
        (BackEnd(Transform(3, ()), ELM), "3 dimensions"),
        (BackEnd(Transform(2, ()), UBM), "scorer"),
        (BackEnd(Cosine(), Cosine()), "transform"),
        (BackEnd(Transform(2, ()), Cosine(), Cohort(np.ones((3, 2)), None, 0, 3)), "cohort"),
    ],
)
def test_a_right_checksum_does_not_excuse_a_wrong_field(model, cause):
    save_model("m.mdl", model)
    with pytest.raises(SpkrecError, match=f"m.mdl: not a sound .*{cause}"):
        read_model("m.mdl")


def test_statistics_that_no_features_give(spkrec):
    random = np.random.default_rng(0)
    statistics = {f"u{n}": StatisticsMaker(UBM)(UBM.sample(12, random)) for n in range(9)}
    save_model("ubm", UBM)
    statistics["u1"][1, 1] = 1e30
    write("ark:stats", statistics)
    assert "key u1: it holds a value beyond" in spkrec.fails(
        "train-ivector-extractor", "--rank=2", "ubm", "ark:stats", "out"
    )


def test_a_precision_that_rounding_has_made_indefinite():
    loadings = np.random.default_rng(0).standard_normal((1, 2, 30), np.float32)
    with pytest.raises(SpkrecError, match="too large to be real"):
        Extractor(loadings, 0).posteriors(np.array([[1e14, 0, 0]], np.float32))


def test_a_kaldi_gmm_whose_variance_overflows(spkrec):
    Path("dubm").write_text("<DiagGMM> <WEIGHTS> [ 1 ]\n<MEANS_INVVARS> [\n 1 ]\n<INV_VARS> [\n 1e-320 ]\n")
    assert "dubm: it holds a value beyond" in spkrec.fails("convert-model", "dubm", "out")


def test_a_speaker_that_only_the_index_knows():
    SpeakerStore("speakers.db", 0).add(
        [Addition(Speaker("ann", 1, 2.0), np.ones(2))], lambda total, _: total, False
    )
    with closing(sqlite3.connect("speakers.db")) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'speakers'").fetchone()
    with open("speakers.db", "r+b") as stream:
        stream.seek((page - 1) * size + 3)  # the page's count of rows
        stream.write(bytes(2))
    with pytest.raises(SpkrecError, match="its index and its speakers disagree"):
        SpeakerStore("speakers.db", 0).everyone()


def test_a_matrix_of_billions_of_empty_rows_is_just_empty():
    Path("x.ark").write_bytes(b"a \0BFM " + struct.pack("<bibi", 4, 2**31 - 1, 4, 0))
    assert read("ark:x.ark")["a"].shape == (0, 0)


def test_an_invisible_character_shows_in_the_message(spkrec):
    Path("trials").write_text("a b target\u200b\n", "utf-8")
    assert "'target\\u200b'" in spkrec.fails("evaluate", "trials", "scores")


def test_absurd_counts_of_jobs(spkrec):
    assert "at most 100000" in spkrec.fails("copy-table", f"--shard=1/{10**19}", "ark:a", "ark:b")
    assert "needs a count" in spkrec.fails(
        "run-jobs", "local", "--", "--num-threads", "9" * 5000, "log", "true"
    )


def test_configs_keep_a_quoted_hash_and_take_choices_in_any_case(spkrec, monkeypatch):
    Path("a.conf").write_text("--words = 'a # b' # c\n--more=it's # Ann's\n")
    parser = Parser("tool", "")
    for name in ("words", "more"):
        parser.option(name, "", "")
    args = parser.parse(["--config=a.conf"])
    assert (args.words, args.more) == ("a # b", "it's")
    spkrec("check-device", "--device=CPU")

    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    Path("b.conf").write_bytes(b"# caf\xe9\na='a # b' # c\nb= #none\nc=PLP\nd=~/work\n")
    monkeypatch.setenv("HOME", "/home/ann")
    script = '. "$0"; for name in a b c d; do option $name x -; done; choices c x plp'
    script += "; read_config b.conf set_option"
    script += '; echo "$a|$b|$c|$d"'
    shown = subprocess.check_output(["bash", "-euc", script, ROOT / "utils/options.sh"], text=True)
    assert shown == "a # b||plp|/home/ann/work\n"
