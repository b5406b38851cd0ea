"""What release 0.1.0 stored must open in every later one, and give the scores that it gave then."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from helpers import assert_tables_close, read
from recipe_checks import plain_llrs
from spkrec import System
from spkrec.io.models import read_model, save_model

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def stored(in_empty_folder):
    shutil.unpack_archive(HERE / "format_1.zip")


def scores(path):
    return np.loadtxt(path, usecols=2)


def test_models_of_every_kind_score_as_they_did(spkrec):
    subprocess.run([HERE / "score.sh", "now"], check=True)
    members = [f"now/{name}.txt" for name in ("plda", "nap", "cosine", "ldrl")]
    spkrec("apply-calibration", "calibration.mdl", "trials", *members, "now/llrs.txt")
    tables, lists = list(Path("expected").glob("*.ark")), list(Path("expected").glob("*.txt"))
    assert (len(tables), len(lists)) == (5, 7)
    for path in tables:
        assert_tables_close(read(f"ark:now/{path.name}"), read(f"ark:{path}"), atol=2e-3)
    for path in lists:
        np.testing.assert_allclose(scores(f"now/{path.name}"), scores(path), atol=5e-3, rtol=1e-3)


def test_a_rename_in_the_code_changes_no_file():
    for path in [*Path().glob("*.mdl"), *Path().glob("*.branch"), Path("system/system.mdl")]:
        model, header = read_model(str(path))
        save_model("again", model)
        assert read_model("again")[1]["model"] == header["model"], path


def test_a_system_keeps_its_speakers_and_their_scores(spkrec):
    assert System("system").speakers() == [("Ann Lee", 2, 4.0), ("Zoë", 1, 1.568), ("bob", 1, 2.0)]
    then = json.loads(Path("expected/identify.json").read_text())
    now = json.loads(spkrec("identify", "--json", "system", "audio"))
    assert len(now) == 6
    for before, after in zip(then, now, strict=True):
        assert [match["name"] for match in after["ranking"]] == [match["name"] for match in before["ranking"]]
        plain = plain_llrs(System("system"), before["path"])
        assert max(plain.values()) == pytest.approx(before["llr"], abs=0.01)
        assert after["llr"] < before["llr"] + 0.01
    assert System("system").enroll("bob", then[5]["path"]).recordings == 2


def test_stored_branches_pack_into_the_same_system(spkrec):
    branches = [f"{name}.branch" for name in ("plda", "nap", "cosine", "ldrl")]
    spkrec("pack-system", "calibration.mdl", *branches, "system")
    assert len(System("system").speakers()) == 3


def test_stored_xvectors_go_through_onnx_without_pytorch():
    script = """
import sys
sys.modules["torch"] = None
from spkrec import System, cli
assert not cli.run("compute-features --config=front_end.conf scp:wav.scp ark:feats".split())
assert not cli.run("extract-xvectors xvectors.mdl ark:feats ark:xvectors".split())
assert len(System("system").speakers()) == 3 and not cli.run("identify system audio".split())
assert "onnxruntime" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert_tables_close(read("ark:xvectors"), read("ark:expected/xvectors.ark"), atol=2e-3)
