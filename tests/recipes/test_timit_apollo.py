import base64
import os
import re
import shutil
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import soundfile

from apollo_standin import lay_out
from helpers import read, read_results, run_recipe, write_timit
from spkrec.corpora.synthetic import RATE
from spkrec.io.models import read_model
from spkrec.io.text import read_map

SYSTEMS = {"gmm_ubm", "ivector_plda", "ivector_cosine", "ivector_cosine_plain", "elm"}
SYSTEMS |= {"ldl", "lrl", "ldrl", "ldrl_random_table"}


@pytest.fixture(scope="module")
def timit(tmp_path_factory):
    """The options and the work folder of a finished run with a grid, on a corpus with two silent files."""
    corpus, work = (tmp_path_factory.mktemp(name) for name in ("my corpus", "my work"))
    write_timit(corpus, 8)
    for sentence in ("SI1", "SX1"):
        soundfile.write(corpus / f"TRAIN/DR1/MAA0/{sentence}.WAV", np.zeros(RATE), RATE, format="NIST")
    options = ["--corpus", corpus, "--nj", 2, "--protocols", "timit120"]
    options += ["--components-120", 8, "--rank-120", 10, "--search", "latent-size=1,30 ridge=0.5,2"]
    options += ["--grid", "true", "--grid-components", "8", "--grid-ranks", "5 10"]
    run_recipe("timit", *options, "--work", work, cwd=work)
    return options, work


def test_timit_with_its_grid_and_a_silent_file(timit):
    options, work = timit
    errors = {key[2]: value for key, (value, *_) in read_results(work).items() if key[3] == "id_error"}
    assert errors.keys() == SYSTEMS | {"ldrl_eq12"}
    assert all(3.12 <= value < 50 for value in errors.values())  # one test in 32 is lost; chance is 87.5
    exp = work / "exp"
    assert read_model(str(exp / "timit120/ldrl/backend.mdl"))[1]["settings"]["latent_size"] == 30
    held_out = read_map(str(exp / "timit120/search/test/utt2spk"))
    assert held_out.keys() < read_map(str(work / "data/timit120/train/utt2spk")).keys()
    page = (exp / "report.html").read_text()
    assert "99.79" in page
    plots = dict(re.findall(r'alt="([^"]*)" src="[^,]*,([^"]*)"', page))
    assert {"Before LDRL", "After LDRL"} < plots.keys()
    heat_map = base64.b64decode(plots["LDRL&#39;s accuracy (%): ours"]).decode()
    assert f"{100 - errors['ldrl']:.2f}" in heat_map  # the cell 8x10 is the protocol's own system
    assert run_recipe("timit", *options, "--work", work, cwd=work).count(": up to date") == 8


def test_folds_pool_every_sentence_cut_short():
    write_timit("corpus", 4)
    options = ["--protocols=timit630", "--components-630=4", "--rank-630=6", "--search=", "--anchors=table"]
    run_recipe("timit", "--corpus=corpus", "--work=work", "--folds=2", "--test-seconds=0.5", *options)

    exp, wrong = "work/exp/timit630", []
    for fold in ("fold1", "fold2"):
        scores = read(f"scp:{exp}/{fold}/ivector_plda/scores.scp")
        assert read(f"scp:{exp}/{fold}/train/stats.scp").keys().isdisjoint(scores)
        wrong += [f"maa{row.argmax()}" != key[:4] for key, row in scores.items()]
    error = read_results("work")["timit630_2folds_0.5s", "mfcc", "ivector_plda", "id_error"][0]
    assert len(wrong) == 40 and error == pytest.approx(100 * np.mean(wrong))
    assert {len(frames) for frames in read(f"scp:{exp}/fold1/test/feats.scp").values()} == {48}
    assert "99.21" not in Path("work/exp/report.html").read_text(), "the paper has no such protocol"


@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")
@pytest.mark.slow
def test_xvectors_and_the_other_baselines_join_a_finished_run(timit):
    options, work = timit
    shutil.copytree(work, "work")
    options = [*options, "--work", "work", "--stage", 8, "--config", "conf/baselines.conf"]
    options += ["--elm-components=4", "--elm-rank=10", "--uai-options=--steps=20 --adversary-steps=1"]
    options += ["--baselines=uai,elm_fusion"]
    run_recipe("timit", *options, "--augment", "noise", "--xvector-options", "--epochs=5 --batch-size=16")

    errors = {key[2]: value for key, (value, *_) in read_results("work").items() if key[3] == "id_error"}
    for system in ("xvector_plda", "ldrl_xvector", "uai"):
        assert 3.12 <= errors[system] < 50, system
    for system in ("elm_fusion", "elm_fusion_mean", "elm_fusion_max"):
        assert 3.12 <= errors[system] < 70, system
    assert re.search(r"ldrl_xvector.*99\.47", Path("work/exp/report.html").read_text())
    log = Path("work/exp/log/08_xvectors/timit120.xvector.mdl.1.log").read_text()
    assert "augmented/feats.scp: 47 of 48 utterances" in log


@pytest.mark.parametrize(("names", "cause"), [("VAE,elm", "not 'elm'"), ("uai", "--xvectors true")])
def test_wrong_baselines_are_named_before_the_first_stage(names, cause):
    assert cause in run_recipe("timit", "--work", "work", "--baselines", names, ok=False)


def test_xvectors_without_pytorch_stop_before_the_first_stage(monkeypatch):
    Path("hidden").mkdir()
    Path("hidden/torch.py").write_text("raise ImportError('hidden')")
    monkeypatch.setenv("PYTHONPATH", f"{Path('hidden').resolve()}:{os.environ.get('PYTHONPATH', '')}")
    said = run_recipe("timit", "--work", "work", "--config", "conf/xvector.conf", ok=False)
    assert "setup_venv.sh neural" in said and "Stage" not in said


def test_apollo_on_unbalanced_speech_with_the_papers_settings(shared, monkeypatch):
    chapters = sorted(
        (shared / "speech/train-clean-100").glob("*.opus"), key=lambda path: path.stat().st_size
    )
    lay_out({path.stem: [path] for path in chapters[-70::3]}, "fs", speakers=24, most=50)
    soundfile.write("fs/Audio/Eval/FS01_SID_eval_9999.wav", np.zeros(3200), 8000)
    options = ["--num-components=16", "--rank=20", "--cmn=none", "--nj=2", "--config=conf/paper.conf"]
    run_recipe(
        "apollo",
        "--corpus",
        "fs",
        "--work",
        "work",
        *options,
        "--ldrl-options",
        "--latent-size=60",
        "--search=",
    )
    monkeypatch.chdir("work")

    labelled, tests = read_map("data/labelled/utt2spk"), read_map("data/apollo/test/utt2spk")
    assert min(Counter(labelled.values()).values()) == 1
    assert min(map(float, read_map("data/labelled/utt2dur").values())) == 0.4
    errors = {key[2]: value for key, (value, *_) in read_results(".").items() if key[3] == "top5_error"}
    assert errors.keys() == SYSTEMS | {"commonest"}
    counts = Counter(sorted(read_map("data/apollo/train/utt2spk").values()))
    five = dict(counts.most_common(5))
    assert abs(errors["commonest"] - 100 * np.mean([name not in five for name in tests.values()])) < 1e-3
    assert errors["ldrl"] < errors["commonest"] / 2
    assert all(words in Path("exp/report.html").read_text() for words in ("58.17", "47.00", "8,394"))
    assert read("scp:exp/apollo/train/ivectors.scp").keys().isdisjoint(tests)

    ranked = {key: names.split() for key, names in read_map("exp/submission.txt", 5).items()}
    answers = read_map("../fs/answers")
    assert ranked.keys() == {*answers, "FS01_SID_eval_9999"}
    assert np.mean([name in ranked[key] for key, name in answers.items()]) > 0.75
