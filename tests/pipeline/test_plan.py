"""A preset and the options, as the lists and config files that the stages read."""

from pathlib import Path

import pytest

from spkrec.pipeline.corpus_facts import CorpusFacts
from spkrec.pipeline.options import run_options
from spkrec.pipeline.plan import make_plan
from spkrec.pipeline.preset import as_text, load_preset
from spkrec.pipeline.score_jobs import ScoreJobs


def planned(preset, corpus=None, **options):
    settings = {name: as_text(value) for name, value in (load_preset(preset).options | options).items()}
    plan = make_plan(run_options(settings | {"preset": preset}), ["."])
    return ScoreJobs(plan, corpus or CorpusFacts(), "plan").add_all().lines


def test_a_network_trains_on_every_frame_while_ivectors_take_every_second():
    files = planned("ivector", systems="ivector_plda,xvector_plda")
    (network,) = (line for line in files["embedders"] if line.startswith("train_xvector"))
    assert "exp/mfcc/train_every_frame/feats.scp" in network
    assert "--subsample=1" in files["mfcc/train_every_frame/features.conf"]
    assert "--subsample=2" in files["mfcc/train/features.conf"]
    assert "--frame-weight=1.0" in files["mfcc/train/stats.conf"]
    assert "--frame-weight=0.5" in files["mfcc/test/stats.conf"]


def test_only_what_some_branch_needs_is_computed():
    files = planned("ivector", systems="xvector_plda", feature="mfcc,plp")
    assert not files["ubms"] and not files["statistics"]
    assert not [name for name in files if name.startswith(("plp", "mfcc/train/"))]


@pytest.mark.parametrize(("rate", "low", "high"), [(16000, 1200, 3800), (8000, 600, 1900)])
def test_band_edges_follow_the_corpus_rate(rate, low, high):
    files = planned("best", CorpusFacts(sample_rate=rate))
    assert {f"--low-freq={low}", "--num-ceps=16"} < set(files["rcc_high/front_end.conf"])
    assert {f"--high-freq={high}", "--num-ceps=24"} < set(files["rcc_low/front_end.conf"])


def test_classifiers_and_gmm_ubm_join_no_fusion():
    files = planned("ivector", systems="elm,gmm_ubm,ivector_plda,ldrl", fuse=True)
    assert files["fusions"] == ["exp exp/mfcc/ivector_plda exp/mfcc/ldrl"]
    assert len(files["verified"]) == 5


def test_a_presets_settings_for_one_network_reach_no_other():
    networks = ("xvectors", "vae", "clstm", "uai")
    for changed in networks:
        Path("own.toml").write_text(f"[embedder.{changed}]\ntrain = {{ batch_size = 8 }}\n")
        embedders = load_preset("own.toml").embedders
        assert [name for name in networks if "batch_size" in embedders[name].train] == [changed]
