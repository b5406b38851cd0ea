from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import read_results, run_recipe
from spkrec.corpora.synthetic import RATE, Voice, speak

SENTENCES = ["sa1", "sa2", "si1", "si2", "si3", "sx1", "sx2", "sx3", "sx4", "sx5"]
SMALL = ["--few-components=4", "--rank=12", "--pitch-rank=4", "--pitch-extended-rank=10", "--draws=20"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Twelve synthetic voices in NTIMIT's tree. One test is a whisper, and one training file is cut short."""
    folder, random = tmp_path_factory.mktemp("ntimit"), np.random.default_rng(0)
    for number in range(12):
        voice, speaker = Voice.draw(random), folder / f"train/dr1/mxx{number:02}"
        speaker.mkdir(parents=True)
        for sentence in SENTENCES:
            soundfile.write(speaker / f"{sentence}.flac", speak(voice, 1, random), RATE)
    soundfile.write(speaker / "sa1.flac", random.normal(0, 0.1, RATE), RATE)
    (speaker / "sx1.flac").write_bytes((speaker / "sx1.flac").read_bytes()[:5000])
    return folder


def test_the_recipe_measures_every_system(corpus):
    run_recipe("ntimit", "--corpus", corpus, "--work", "work", "--features", "glomm,pitch", *SMALL)
    errors = {key[:3]: value[0] for key, value in read_results("work").items() if key[3] == "id_error"}
    single = ["gmm_ubm", "ivector_plda", "supervector", "supervector_standardised", "extended"]
    fusions = ["fusion_supervector", "fusion_extended", "fusion_extended_oracle"]
    expected = [(feature, system) for feature in ("glomm", "pitch") for system in single + fusions]
    expected += [("all", system) for system in [*fusions, "fusion_extended_without_glomm"]]
    expected += [("pitch", "extended_small"), ("glomm", "extended_without_hellinger")]
    for protocol in ("10way", "all"):
        for feature, system in expected:
            assert errors[protocol, feature, system] < 80, "chance is 90% or more"
    assert errors["10way", "all", "fusion_extended"] < errors["10way", "pitch", "extended"]
    assert "mxx11_sa1 no voiced frames" in Path("work/exp/glomm/test/lost").read_text()
    assert "mxx11_sa1" in Path("work/exp/all/fusion_extended/speakers.scp").read_text()
    page = Path("work/exp/report.html").read_text()
    assert all(words in page for words in ("Figure 1", "Figure 2", "Figure 3", "28.41", "mxx11_sx1"))


def test_ablations_and_factor_analysis_follow_their_options():
    default = run_recipe("ntimit", "--dry-run", "--features=pitch")
    changed = run_recipe(
        "ntimit", "--dry-run", "--features=pitch", "--ablations=false", "--factor-analysis=true"
    )
    assert "pitch/extended_without_means=scp:" in default and "factor-analysis" not in default
    assert "pitch/extended_factor_analysis=scp:" in changed and "--method factor-analysis" in changed
    assert not any(word in changed for word in ("extended_without_means", "extended_small", "ablation.json"))


def test_settings_are_chosen_without_the_test_sentences(corpus):
    options = ["--config", "conf/paper.conf", "--held-out", "true", "--stop-stage", 1]
    run_recipe("ntimit", "--corpus", corpus, "--work", "work", *options)
    train, test = (
        set(Path(f"work/data/{name}/utt2spk").read_text().split()[::2]) for name in ("train", "test")
    )
    assert (len(train), len(test), len(train & test)) == (72, 24, 0)
    assert not any("_sa" in key for key in train | test)


def test_mistakes_get_advice(corpus):
    advice = run_recipe("ntimit", "--work", "work", ok=False)
    assert "LDC93S2" in advice
    assert "egs/demo/run.sh" in advice
    assert "'lpcc'" in run_recipe("ntimit", "--corpus", corpus, "--work", "work", "--features=lpcc", ok=False)
