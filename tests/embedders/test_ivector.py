from itertools import pairwise

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from helpers import random_gmm, read, write
from spkrec.embedders.ivector import Extractor, as_rows
from spkrec.embedders.ivector_em import ExtractorSettings, ExtractorTrainer
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.io.models import save_model
from spkrec.numerics.cholesky import inverse_cholesky
from spkrec.numerics.linalg import unpack

RANDOM = np.random.default_rng(0)
UBM = random_gmm(8, 6, RANDOM, spread=10)
TRUTH = RANDOM.normal(0, 0.3, (8, 6, 3))


def sampled_statistics(count, random):
    entries = []
    for number in range(count):
        counts = random.uniform(2, 40, (8, 1))
        first = counts * (TRUTH @ random.normal(size=3)) + np.sqrt(counts) * random.normal(size=(8, 6))
        matrix = StatisticsMaker(UBM)(np.empty((0, 6)))
        matrix[:-1] = np.hstack([counts, first])
        entries.append((f"u{number}", matrix))
    return entries


def train(entries, rank, iterations):
    trainer, objectives = ExtractorTrainer(), []
    model = trainer.start(lambda count: entries[:count], UBM, ExtractorSettings(rank=rank))
    for _ in range(iterations):
        sums = trainer.accumulate(model, trainer.blocks(model, entries))
        objectives.append(trainer.objective(sums))
        model = trainer.update(model, sums)
    return model, objectives


@pytest.mark.parametrize("size", [1, 13, 14, 57])
def test_inverse_cholesky(size):
    factors = np.random.default_rng(0).normal(size=(3, size, size))
    matrices = factors @ factors.mT + np.eye(size)
    np.testing.assert_allclose(
        inverse_cholesky(matrices), np.linalg.inv(np.linalg.cholesky(matrices)), atol=1e-10
    )


@pytest.mark.parametrize("frames", [0, 1, 30, 50000])
def test_posteriors_agree_with_the_formula_from_no_frames_to_an_hour(frames):
    random = np.random.default_rng(1)
    loadings = (random.normal(0, 0.3, (8, 6, 30)) * np.geomspace(1, 0.01, 30)).astype(np.float32)
    counts = frames * random.uniform(size=(8, 1))
    first = counts * (loadings @ random.normal(size=30))
    precision = np.eye(30) + np.einsum("c,cdr,cds->rs", counts[:, 0], loadings, loadings.astype(float))
    linear = np.einsum("cdr,cd->r", loadings, first)
    mean = np.linalg.solve(precision, linear)
    found = Extractor(loadings, 0).posteriors(as_rows([np.hstack([counts, first])]), second_moments=True)
    np.testing.assert_allclose(found.means[0], mean, atol=1e-3)
    moments = np.linalg.inv(precision) + np.outer(mean, mean)
    np.testing.assert_allclose(unpack(found.second_moments, 30)[0], moments, atol=1e-3)
    assert found.log_evidence == pytest.approx(
        (linear @ mean - np.linalg.slogdet(precision)[1]) / 2, rel=1e-4
    )


def test_training_recovers_the_model_and_never_lowers_its_objective():
    model, objectives = train(sampled_statistics(3000, np.random.default_rng(1)), 3, 6)
    assert all(after >= before - 1e-6 for before, after in pairwise(objectives))
    found, truth = model.loadings.reshape(-1, 3), TRUTH.reshape(-1, 3)
    assert subspace_angles(found, truth).max() < 0.05
    np.testing.assert_allclose(found @ found.T, truth @ truth.T, atol=0.06)


def test_fewer_utterances_than_the_rank_and_an_unused_component():
    entries = sampled_statistics(4, np.random.default_rng(1))
    for _, matrix in entries:
        matrix[0] = 0
    model, _ = train(entries, 20, 4)
    vectors = np.array([vector for _, vector in model.extract(entries)])
    assert vectors.shape == (4, 20) and np.linalg.matrix_rank(vectors) == 4


def test_statistics_from_another_ubm_are_refused(spkrec):
    write("ark:stats.ark", dict(sampled_statistics(5, np.random.default_rng(1))))
    save_model("ubm.mdl", UBM)
    spkrec("train-ivector-extractor", "--rank=2", "ubm.mdl", "ark:stats.ark", "extractor.mdl")
    spkrec("extract-ivectors", "extractor.mdl", "ark:stats.ark", "ark:vectors.ark")
    assert read("ark:vectors.ark")["u4"].shape == (2,)
    write("ark:feats.ark", {"a": UBM.sample(30, RANDOM)})
    save_model("other.mdl", random_gmm(8, 6, RANDOM))
    spkrec("compute-stats", "other.mdl", "ark:feats.ark", "ark:other.ark")
    assert "another UBM" in spkrec.fails("extract-ivectors", "extractor.mdl", "ark:other.ark", "ark:x.ark")
    assert "not that of statistics" in spkrec.fails(
        "extract-ivectors", "extractor.mdl", "ark:feats.ark", "ark:x.ark"
    )
    assert "--rank=49" in spkrec.fails(
        "train-ivector-extractor", "--rank=49", "ubm.mdl", "ark:stats.ark", "x.mdl"
    )
