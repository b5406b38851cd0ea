import shlex

import numpy as np
import pytest
import scipy.linalg

import supervector_formulas
from helpers import ROOT, random_gmm, read, write
from spkrec.embedders.supervector import EXTENDED
from spkrec.embedders.supervector_pca import SupervectorPca
from spkrec.gmm.mixture import Gmm
from spkrec.io.models import load_model, save_model


def matrix(rspecifier):
    return np.array(list(read(rspecifier).values()), float)


@pytest.fixture
def corpus(spkrec):
    """300 utterances whose voices vary in three directions. No frame comes near the last component."""
    random = np.random.default_rng(0)
    near = random_gmm(12, 4, random, spread=2)
    ubm = Gmm(
        np.append(near.weights * 0.99, 0.01),
        np.vstack([near.means + 50, np.full(4, 90)]),
        np.vstack([near.variances, np.ones(4)]),
    )
    directions = random.normal(0, 0.4, (3, 12, 4))
    frames = {}
    for index in range(300):
        speaker = Gmm(
            near.weights, near.means + 50 + np.tensordot(random.normal(size=3), directions, 1), near.variances
        )
        frames[f"u{index:03}"] = speaker.sample(200 if index else 1, random)
    save_model("ubm", ubm)
    write("ark:feats", frames)
    spkrec("compute-stats", "--order=2", "ubm", "ark:feats", "ark,scp:stats,stats.scp")
    return ubm, frames


def test_each_block_follows_its_formula(spkrec, corpus):
    ubm, frames = corpus
    expected = {key: supervector_formulas.blocks(ubm, frames[key], 5) for key in ("u000", "u001", "u299")}
    for name in ("normalised", *EXTENDED):
        spkrec("compute-supervectors", f"--blocks={name}", "--relevance=5", "ubm", "ark:stats", f"ark:{name}")
        found = read(f"ark:{name}")
        for key, blocks in expected.items():
            np.testing.assert_allclose(
                found[key], blocks[name], rtol=1e-4, atol=2e-4, err_msg=f"{name} {key}"
            )
    spkrec("compute-supervectors", "--relevance=5", "ubm", "ark:stats", "ark:all")
    spkrec("compute-supervectors", "--relevance=5", "--without=means", "ubm", "ark:stats", "ark:rest")
    assert matrix("ark:all").shape[1] == (3 * 4 + 4) * 13
    np.testing.assert_array_equal(matrix("ark:all"), np.hstack([matrix(f"ark:{name}") for name in EXTENDED]))
    np.testing.assert_array_equal(matrix("ark:all"), np.hstack([matrix("ark:means"), matrix("ark:rest")]))


@pytest.mark.parametrize(("blocks", "standardise"), [("extended", True), ("standard", False)])
def test_streaming_pca_agrees_with_an_exact_svd(spkrec, corpus, blocks, standardise):
    options = [f"--blocks={blocks}", f"--standardise={standardise}", "--rank=3", "--oversampling=10"]
    spkrec(
        "train-supervector-pca", *options, "--iterations=10", "--cache-mb=0", "ubm", "scp:stats.scp", "pca"
    )
    spkrec("extract-supervectors", "pca", "ark:stats", "ark:reduced")
    spkrec("compute-supervectors", options[0], "ubm", "ark:stats", "ark:whole")
    whole, reduced = matrix("ark:whole"), matrix("ark:reduced")
    whole = whole[:, whole.std(axis=0) > 1e-6]
    left, values, _ = np.linalg.svd((whole - whole.mean(axis=0)) / whole.std(axis=0) ** standardise)
    expected = left[:, :3] * values[:3]
    np.testing.assert_allclose(reduced * np.sign(np.vecdot(reduced.T, expected.T)), expected, atol=0.01)


def test_factor_analysis_agrees_with_plain_em(spkrec, corpus):
    options = ["--blocks=means", "--method=factor-analysis", "--rank=3", "--iterations=30"]
    spkrec("train-supervector-pca", *options, "ubm", "scp:stats.scp", "factors")
    spkrec("extract-supervectors", "factors", "ark:stats", "ark:reduced")
    spkrec("compute-supervectors", options[0], "ubm", "ark:stats", "ark:whole")
    whole, model = matrix("ark:whole"), load_model("factors", SupervectorPca)
    varies = whole.std(axis=0) > 1e-6
    centred = (whole - whole.mean(axis=0))[:, varies]
    covariance = centred.T @ centred / len(centred)
    loadings, noise = np.random.default_rng(0).normal(0, 0.1, (len(covariance), 3)), np.diag(covariance)
    for _ in range(500):
        posterior = np.linalg.solve(loadings @ loadings.T + np.diag(noise), loadings)
        cross = covariance @ posterior
        loadings = cross @ np.linalg.inv(np.eye(3) - posterior.T @ loadings + posterior.T @ cross)
        noise = np.maximum(np.diag(covariance - loadings @ cross.T), 0.05 * np.diag(covariance))
    np.testing.assert_allclose(model.scale[varies] ** -2, noise, rtol=0.01)
    assert scipy.linalg.subspace_angles(matrix("ark:reduced"), centred @ posterior).max() < 0.002
    assert "factor analysis" in spkrec.fails(
        "train-supervector-pca", *options, "--standardise=false", "ubm", "scp:stats.scp", "other"
    )


@pytest.mark.parametrize("method", ["pca", "factor-analysis"])
def test_jobs_give_the_same_pca_as_one_process(spkrec, corpus, method):
    options = ["--rank=5", "--iterations=2", f"--method={method}"]
    spkrec("train-supervector-pca", *options, "ubm", "scp:stats.scp", "one")
    jobs = [f"--cmd={shlex.quote(str(ROOT / 'utils/run_local'))}", "--nj=2"]
    spkrec("train-supervector-pca", *options, *jobs, "ubm", "scp:stats.scp", "two")
    one, two = (load_model(name, SupervectorPca) for name in ("one", "two"))
    np.testing.assert_allclose(two.directions, one.directions, atol=1e-4)


def test_an_unseen_component_standardises_to_zero_even_when_a_test_reaches_it(spkrec, corpus):
    spkrec("train-supervector-pca", "--blocks=means", "ubm", "scp:stats.scp", "pca")
    assert "52 to 48 dimensions" in spkrec.log
    write("ark:far", {"far": np.full((30, 4), 91, np.float32), "farther": np.full((30, 4), 93, np.float32)})
    spkrec("compute-stats", "--order=2", "ubm", "ark:far", "ark:far_stats")
    spkrec("extract-supervectors", "pca", "ark:far_stats", "ark:reduced")
    np.testing.assert_allclose(*matrix("ark:reduced"), atol=1e-4)


def test_constant_frames_and_empty_statistics_stay_finite(spkrec, corpus):
    write("ark:odd", {"constant": np.tile(corpus[0].means[0], (100000, 1)).astype(np.float32)})
    spkrec("compute-stats", "--order=2", "ubm", "ark:odd", "ark:odd_stats")
    constant = read("ark:odd_stats")["constant"]
    write("ark:odd_stats", {"constant": constant, "empty": np.vstack([0 * constant[:-1], constant[-1:]])})
    spkrec("compute-supervectors", "--relevance=0.001", "ubm", "ark:odd_stats", "ark:whole")
    assert np.isfinite(matrix("ark:whole")).all()


def test_the_rank_shrinks_to_the_data(spkrec, corpus):
    write("ark:few", dict(list(read("ark:stats").items())[:6]))
    spkrec("train-supervector-pca", "--rank=50", "ubm", "ark:few", "pca")
    assert "208 to 5 dimensions" in spkrec.log


def test_bad_input_is_named(spkrec, corpus):
    spkrec("compute-stats", "ubm", "ark:feats", "ark:first")
    write("ark:one", {"only": read("ark:stats")["u001"]})
    save_model("other", random_gmm(13, 4, np.random.default_rng(1)))
    for words, message in {
        "ubm ark:first": "--order=2",
        "ubm ark:one": "two different utterances",
        "other ark:stats": "another UBM",
        "--blocks=mean ubm ark:stats": "'mean'",
        "--without=normalised ubm ark:stats": "--without=normalised",
    }.items():
        assert message in spkrec.fails("train-supervector-pca", *words.split(), "pca")
