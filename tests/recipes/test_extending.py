"""The examples of docs/extending.md, on small corpora."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT, read_results, run_recipe, write_timit
from recipe_checks import assert_gives_the_recipes_scores
from spkrec.io.text import read_map

PAGE = (ROOT / "docs/extending.md").read_text()
SIZES = {
    "custom": "--nj 2 --num-components 16 --rank 30",
    "ntimit": "--nj 2 --num-components 8 --rank 10 --draws 20 --stop-stage 7",
}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def run_example(text, **extra):
    for recipe, sizes in SIZES.items():
        text = text.replace(f"egs/{recipe}/run.sh", f'"$ROOT/egs/{recipe}/run.sh" {sizes}')
    environment = os.environ | {"ROOT": str(ROOT)} | extra
    done = subprocess.run(["bash", "-ec", text], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_config_is_a_feature_and_own_scores_join_the_fusion(spkrec, larger_corpus):
    os.symlink(larger_corpus, "my_corpus")
    feature, _, scores, _ = blocks("bash")
    run_example(feature + scores)
    results = read_results("my_work")
    assert results["trials", "long_plp", "ivector_plda", "eer"][0] < 25
    assert results["trials", "own", "lda", "eer"][0] < 30
    assert (
        results["trials", "all", "fusion_with_own", "cllr"]
        != results["trials", "long_plp", "calibrated", "cllr"]
    )
    assert_gives_the_recipes_scores(spkrec, "my_work", larger_corpus)


@pytest.mark.slow
def test_ready_made_features_run_through_the_papers_recipes():
    write_timit("my_ntimit", 6)
    run_example(blocks("bash")[1])
    assert len(read_map("paper_work/exp/mine/extended/speakers.scp")) == 12

    speakers, tests = (read_map(f"paper_work/data/{name}/utt2spk") for name in ("train", "test"))
    lines = [
        f"{name} {key} {int(name == own)}\n" for name in set(speakers.values()) for key, own in tests.items()
    ]
    Path("told.txt").write_text("".join(lines))
    sizes = [
        "--protocols=timit630",
        "--components-630=8",
        "--rank-630=10",
        "--search=",
        "--ldrl-options=--latent-size=20",
    ]
    run_recipe("timit", "--corpus=my_ntimit", "--work=w", "--feature=mine.scp", "--scores=told.txt", *sizes)
    errors = {key[1:3]: value for key, (value, *_) in read_results("w").items() if key[3] == "id_error"}
    assert errors["own", "told"] == 0 and errors["mine", "gmm_ubm"] < 40


def test_ready_made_features_are_measured_but_make_no_system(finished, corpus):
    lines = Path(finished, "exp/mfcc/test/feats.scp").read_text().splitlines(keepends=True)
    for name in ("train", "enroll", "test"):
        Path("mine", name).mkdir(parents=True)
        shutil.copy(finished / f"exp/mfcc/{name}/feats.scp", f"mine/{name}")
    Path("mine/test/feats.scp").write_text("".join(lines[1:]))
    options = ["--preset=ivector", "--num-components=16", "--rank=12", "--systems=ivector_plda"]
    said = run_recipe("custom", "--corpus", corpus, "--work=w", "--feature=mine/", *options)
    assert "1 in exp/mine/test" in said and not Path("w/exp/system").exists()
    assert read_results("w")["trials", "mine", "calibrated", "eer"][0] < 30


def test_an_embedder_is_one_python_file_and_a_presets_lines(larger_corpus):
    os.symlink(larger_corpus, "my_corpus")
    shutil.copytree(ROOT / "pylib/spkrec", "pylib/spkrec")
    Path("pylib/spkrec/embedders/frame_moments.py").write_text(blocks("python")[0])
    Path("moments.toml").write_text(blocks("toml")[0])
    asking = """
    spkrec enroll-speakers moments_work/exp/system my_corpus/enroll
    spkrec identify --threshold=-100 moments_work/exp/system my_corpus/enroll/voice001 >answers
    """
    run_example(blocks("bash")[3] + asking, PYTHONPATH=str(Path("pylib").resolve()))
    assert read_results("moments_work")["trials", "mfcc", "moments_plda", "eer"][0] < 20
    assert Path("answers").read_text().count("\tvoice001\t") == 3


@pytest.mark.parametrize(
    ("preset", "cause"),
    [
        ("[options]\nranks = 3", "no option `ranks`"),
        ("[front_ends.x]", "no section"),
        ("[embedder.x]\nreads = 3", "[embedder.x]: `reads` is a str"),
        ("[front_end.x]\nlike = 'x'", "leads back here"),
        ("[system.x]\nembedder = 'y'", "[system.x]"),
        ("options = = 1", "not TOML"),
    ],
)
def test_a_fault_in_a_preset_is_named(spkrec, preset, cause):
    Path("mine.toml").write_text(preset)
    message = spkrec.fails("describe-preset", "--preset=mine.toml")
    assert "mine.toml" in message and cause in message
