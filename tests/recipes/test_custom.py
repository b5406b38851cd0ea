import base64
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

from helpers import ROOT, SMALL, read_results, run_recipe
from recipe_checks import assert_gives_the_recipes_scores, assert_reports_the_systems_answers
from spkrec.io.text import read_map


def test_the_demo_is_hard_but_far_from_chance_and_says_that_it_is_synthetic():
    output = run_recipe("demo", "--work", "w")
    assert "synthetic" in output and all(name in output for name in ("ivector_plda", "extended", "ldrl"))
    results = read_results("w")
    value, low, high = results["all", "mfcc", "ivector_plda", "id_error"]
    assert 0 < low < value < high < 50
    assert 0 < results["trials", "mfcc", "ivector_plda", "eer"][0] < 15
    page = Path("w/exp/report.html").read_text()
    assert all(
        text in page for text in ("synthetic", "03_train_ubm", "num_components", "numpy", "DET", "CMC")
    )
    assert not re.search(r"(src|href)=\"(?!data:|tables/|plots/)", page)
    plots = re.findall(r"base64,([^\"]+)", page)
    assert len(plots) >= 4 and all(
        ElementTree.fromstring(base64.b64decode(plot)).tag.endswith("svg") for plot in plots
    )


def test_the_default_preset_holds_its_calibration_speakers_out_of_every_model(spkrec, larger_corpus):
    output = run_recipe("custom", "--corpus", larger_corpus, "--work=w", "--num-components=32", "--nj=2")
    assert "20 of the 60 training speakers, held out of training" in output
    held_out = read_map("w/data/calibration/utt2spk")
    trained = read_map("w/data/train_extractor/utt2spk")
    assert set(held_out.values()).isdisjoint(trained.values())
    assert all(
        read_map(str(path)).keys() == trained.keys() for path in Path("w/exp").glob("*/train/feats.scp")
    )
    results = read_results("w")
    assert results["trials", "all", "fusion", "eer"][0] < 12
    assert results["trials", "all", "fusion", "cllr"][0] < 0.5
    assert_gives_the_recipes_scores(spkrec, "w", larger_corpus)
    assert_reports_the_systems_answers(spkrec, "w", larger_corpus)


# Chance is an EER of 50%, give or take 3.
@pytest.mark.parametrize(
    ("feature", "most_errors"),
    [
        ("plp", {"gmm_ubm": 18, "supervector": 36}),  # the latter is 26 to 33, by the seed
        ("ssc", {"supervector_standardised": 27, "elm": 29}),
        ("pitch", {"extended": 19}),
        ("glomm", {"ldrl": 18}),
    ],
)
@pytest.mark.slow
def test_other_features_and_systems_are_far_from_chance(spkrec, larger_corpus, feature, most_errors):
    systems = ",".join(most_errors)
    options = (*SMALL, "--rank=30", "--stop-stage=8", "--feature", feature, "--systems", systems)
    run_recipe("custom", "--corpus", larger_corpus, "--work=w", *options)
    for system, bound in most_errors.items():
        figures = spkrec("evaluate", "w/data/trials", f"w/exp/{feature}/{system}/scores.txt")
        assert float(dict(map(str.split, figures.splitlines()))["eer"]) < bound
    first, final = (
        np.loadtxt(f"w/exp/{folder}/scores.txt", usecols=2)
        for folder in (f"{feature}/{systems.split(',')[0]}", ".")
    )
    assert np.corrcoef(first, final)[0, 1] > 1 - 1e-9
    assert Path("w/exp/system").exists() == (not systems.startswith("gmm_ubm"))


def test_the_results_are_those_of_the_score_file(spkrec, finished):
    lines = spkrec("evaluate", finished / "data/trials", finished / "exp/scores.txt").splitlines()
    figures, results = {name: float(value) for name, value in map(str.split, lines)}, read_results(finished)
    for protocol, metric in [("trials", "eer"), ("trials", "min_dcf"), ("all", "id_error")]:
        assert results[protocol, "mfcc", "ivector_plda", metric][0] == figures[metric]


def test_with_few_speakers_the_report_hears_the_tests_through_the_system(spkrec, finished, corpus):
    shutil.copytree(finished / "exp", "w/exp")
    spkrec("enroll-speakers", "--force", "w/exp/system", corpus / "enroll")
    assert_reports_the_systems_answers(spkrec, "w", corpus)


def test_awkward_names_stay_text_and_lost_utterances_are_errors(corpus):
    awkward = "a b é'\"|$(touch oops)<script>JOB"
    own = Path(shutil.copytree(corpus, awkward)).resolve()
    for name in ("enroll", "test"):
        (own / name / "voice000").rename(own / name / awkward)
    for path in (own / "test" / awkward / "test0.wav", own / "train/voice010/train0.wav"):
        soundfile.write(path, np.zeros(16000), 16000)
    (own / "train/voice010/.DS_Store").touch()
    before = {path: path.stat().st_mtime_ns for path in own.rglob("*")}
    work = f"work {awkward}"
    output = run_recipe("custom", "--corpus", awkward, "--work", work, *SMALL)
    assert "test0.wav: silent" in output and "1 in exp/mfcc/test" in output and "passed over 1" in output
    assert read_results(work)["all", "mfcc", "ivector_plda", "top5_error"][0] == 100 / 40
    assert len(Path(work, "exp/scores.txt").read_text().splitlines()) == 5 * 40
    assert "<script>" not in Path(work, "exp/report.html").read_text()
    assert before == {path: path.stat().st_mtime_ns for path in own.rglob("*")}
    assert not list(Path().rglob("oops"))
    output = run_recipe("custom", "--corpus", awkward, "--work", work, *SMALL, "--max-lost=0.01", ok=False)
    assert "1 of 96 utterances are lost" in output


def test_kaldi_directories_as_windows_saves_them_give_the_same_scores(corpus, finished):
    os.symlink(corpus, "audio")
    for name in ("train", "enroll", "test"):
        keys = (finished / "data" / name / "utt2spk").read_text().split()[::2][::-1]
        source = "cat audio/{0}/{1} |" if name == "enroll" else "audio/{0}/{1}"
        files = {
            "wav.scp": [f"{key}\t{source.format(name, key)}" for key in keys],
            "utt2spk": [f"{key}\t{key.split('/')[0]}" for key in keys],
        }
        Path("kaldi", name.title()).mkdir(parents=True)
        for file, lines in files.items():
            Path("kaldi", name.title(), file).write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    Path("my.conf").write_bytes("# sizes\r\nrank = 3\r\n--num-components='16' # few\r\n".encode("utf-8-sig"))
    run_recipe(
        "custom",
        "--corpus=kaldi",
        "--work=w",
        "--rank=12",
        "--config",
        "my.conf",
        "--nj=2",
        "--preset=ivector",
    )
    own, expected = (np.loadtxt(f"{work}/exp/scores.txt", str) for work in ("w", finished))
    assert (own[:, :2] == expected[:, :2]).all()
    np.testing.assert_allclose(own[:, 2].astype(float), expected[:, 2].astype(float), atol=1e-2)


def test_corrupt_audio_stops_the_run_with_its_name_unless_it_may_be_skipped(corpus):
    shutil.copytree(corpus, "own")
    os.truncate("own/enroll/voice001/enroll1.wav", 5000)
    options = ("--corpus", "own", "--work", "w", "--stop-stage", "2", *SMALL)
    assert re.search("enroll1.wav: truncated", run_recipe("custom", *options, ok=False))
    assert "1 of 15 utterances are lost" in run_recipe("custom", *options, "--skip-unreadable", "true")


def test_a_stage_runs_by_itself_with_a_bar_on_a_terminal(corpus):
    run_recipe("custom/01_prepare_data.sh", "--corpus", corpus, "--work", "w")
    assert "run the earlier stages first" in run_recipe("custom/03_train_ubm.sh", "--work", "w", ok=False)
    script = Path("w/data/train/wav.scp")
    script.write_text(re.sub(r" (.*)", r" sleep 1; cat \1 |", script.read_text(), count=1))
    controller, terminal = pty.openpty()
    os.set_blocking(controller, False)
    command = [ROOT / "egs/custom/02_make_features.sh", "--work", "w", "--preset", "ivector"]
    subprocess.run(
        command, stderr=terminal, check=True, env=os.environ | {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    )
    assert b"%|" in os.read(controller, 1 << 16)
    assert Path("w/exp/mfcc/test/feats.scp").exists() and not Path("w/exp/mfcc/ubm.mdl").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--corpus DIR"),
        ("--colour red", "no option --colour"),
        ("--nj", "needs a value"),
        ("--nj a[$(touch${IFS}oops)]", "whole number"),
        ("--score-norm snorm,none", "choose from"),
        ("--preset fastest", "is one of"),
        ("--systems extended,ouija", "is one of"),
        ("--config missing.conf", "no such config"),
        ("--cmd run_nowhere", "not on PATH"),
        ("--corpus .", "never written to"),
        ("--corpus mine/data", "lacks enroll and test"),
        ("--work mine", "no recipe wrote"),
    ],
)
def test_bad_options(options, cause):
    Path("mine/data/train").mkdir(parents=True)
    assert cause in run_recipe("custom", "--work", "w", *options.split(), ok=False)
    assert not Path("oops").exists()


@pytest.mark.parametrize("script", sorted(ROOT.glob("egs/*/run.sh")), ids=lambda script: script.parent.name)
def test_every_recipe_has_help(script):
    text = run_recipe(script.parent.name, "--help")
    assert all(
        f"--{name} " in text for name in ("corpus", "work", "stop-stage", "nj", "seed", "config", "cmd")
    )
