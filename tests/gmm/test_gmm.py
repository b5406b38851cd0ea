import re
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from helpers import random_gmm, read, write
from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.gmm.ubm import UbmTrainer, UbmTraining
from spkrec.io.models import load_model, save_model


@pytest.fixture
def random():
    return np.random.default_rng(0)


def write_frames(frames, wspecifier="ark,scp:feats.ark,feats.scp"):
    write(wspecifier, {f"u{n:03}": part for n, part in enumerate(np.array_split(frames, 20))})


def test_statistics_agree_with_float64_even_far_from_the_origin(random):
    near = random_gmm(8, 5, random, spread=1)
    gmm = Gmm(near.weights, near.means + 1000, near.variances)
    frames = gmm.sample(40000, random)
    joint = np.log(gmm.weights) + norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)
    posteriors = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    whitened = (frames[:, None] - gmm.means) / np.sqrt(gmm.variances)
    expected = [posteriors.sum(axis=0), *(np.einsum("tc,tcd->cd", posteriors, whitened**n) for n in (1, 2))]
    np.testing.assert_allclose(
        StatisticsMaker(gmm, 2)(frames)[:-1], np.column_stack(expected), rtol=1e-4, atol=0.02
    )
    assert gmm.accumulate(frames).log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum(), rel=1e-6)


@pytest.mark.parametrize("lengths", [(1, 300, 40, 2000, 7), (30, 9000, 2)])
def test_utterances_that_share_a_block_keep_their_own_softened_statistics(spkrec, random, lengths):
    gmm = random_gmm(256, 3, random)
    utterances = {f"u{length}": gmm.sample(length, random) for length in lengths}
    save_model("ubm.mdl", gmm)
    write("ark:feats.ark", utterances)
    spkrec(
        "compute-stats",
        "--posterior-scale=0.5",
        "--frame-weight=2",
        "ubm.mdl",
        "ark:feats.ark",
        "ark:stats.ark",
    )
    found = read("ark:stats.ark")
    for key, frames in utterances.items():
        whitened = (frames[:, None] - gmm.means) / np.sqrt(gmm.variances)
        joint = np.log(gmm.weights) - 0.5 * (whitened**2 + np.log(gmm.variances)).sum(axis=2)
        shares = 2 * softmax(0.5 * joint, axis=1)
        expected = np.column_stack([shares.sum(axis=0), np.einsum("tc,tcd->cd", shares, whitened)])
        np.testing.assert_allclose(found[key][:-1], expected, rtol=1e-4, atol=1e-3)


def test_training_recovers_a_model_and_never_lowers_its_objective(spkrec, random):
    truth = random_gmm(4, 3, random)
    write_frames(truth.sample(40000, random))
    spkrec("train-ubm", "--num-components=4", "--subsample=1", "--iterations=15", "scp:feats.scp", "ubm.mdl")
    objectives = [float(value) for value in re.findall(r"objective (\S+),", spkrec.log)]
    assert len(objectives) == 15 and all(after >= before - 1e-5 for before, after in pairwise(objectives))
    found = load_model("ubm.mdl", Gmm)
    order = [np.linalg.norm(found.means - mean, axis=1).argmin() for mean in truth.means]
    np.testing.assert_allclose(found.means[order], truth.means, atol=0.06)
    np.testing.assert_allclose(found.variances[order], truth.variances, rtol=0.08)
    np.testing.assert_allclose(found.weights[order], truth.weights, atol=0.01)


def test_a_starved_component_is_put_back_to_work_and_a_constant_column_is_floored(random):
    frames = np.column_stack([random.normal(size=2000), np.ones(2000)]).astype(np.float32)
    state = UbmTraining(
        Gmm(np.full(2, 0.5), np.array([[0.0, 1], [500, 1]]), np.ones((2, 2))), np.full(2, 1e-4), 1
    )
    trainer = UbmTrainer()
    for _ in range(3):
        state = trainer.update(state, trainer.accumulate(state, [frames]))
    assert state.gmm.size == 2 and state.gmm.weights.min() > 0.2
    np.testing.assert_allclose(state.gmm.variances[:, 1], 1e-4)


def test_bad_training_data(spkrec, random):
    write_frames(random.normal(size=(100, 3)))
    assert "100 frames are too few for 256" in spkrec.fails("train-ubm", "scp:feats.scp", "ubm.mdl")
    write("ark:mixed.ark", {"a": np.ones((50, 3)), "b": np.ones((50, 4))})
    assert "key b" in spkrec.fails("train-ubm", "--num-components=2", "ark:mixed.ark", "ubm.mdl")
    save_model("ubm.mdl", random_gmm(2, 3, random))
    assert "key b: its shape is (50, 4)" in spkrec.fails(
        "compute-stats", "ubm.mdl", "ark:mixed.ark", "ark:s.ark"
    )


@pytest.mark.parametrize("binary", ["true", "false"])
def test_posteriors_agree_with_kaldi_through_its_files(spkrec, kaldi, random, binary):
    gmm = random_gmm(6, 4, random, spread=1)
    save_model("own.mdl", gmm)
    write("ark:feats.ark", {"a": gmm.sample(50, random)})
    spkrec("convert-model", "--to=kaldi", f"--binary={binary}", "own.mdl", "dubm")
    kaldi(f"gmm-global-copy --binary={binary} dubm copied")
    spkrec("convert-model", "copied", "back.mdl")
    spkrec("compute-posteriors", "back.mdl", "ark:feats.ark", "ark:own.ark")
    expected = np.zeros((50, 6))
    for row, frame in zip(
        expected,
        re.findall(r"\[(.*?)\]", kaldi("gmm-global-get-post --n=6 dubm ark:feats.ark ark,t:-")),
        strict=True,
    ):
        components, values = np.array(frame.split(), float).reshape(-1, 2).T
        row[components.astype(int)] = values
    np.testing.assert_allclose(read("ark:own.ark")["a"], expected, atol=1e-4)
