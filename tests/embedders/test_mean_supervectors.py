import numpy as np
from scipy.special import softmax
from scipy.stats import norm

from helpers import random_gmm
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.transforms import TransformSettings, fit_transform
from spkrec.embedders.mean_supervector import MeanSupervectors, MeanSupervectorSettings


def test_a_supervector_agrees_with_its_formula():
    random = np.random.default_rng(0)
    ubm = random_gmm(6, 4, random, spread=1)
    frames, deviations = ubm.sample(200, random) + 0.3, np.sqrt(ubm.variances)
    joint = np.log(ubm.weights) + norm.logpdf(frames[:, None], ubm.means, deviations).sum(axis=2)
    posteriors = softmax(0.5 * joint, axis=1)
    adapted = (posteriors.T @ frames + 3 * ubm.means) / (posteriors.sum(axis=0)[:, None] + 3)
    expected = np.sqrt(6 * ubm.weights)[:, None] * (adapted - ubm.means) / deviations
    ((_, vector),) = MeanSupervectors(ubm, MeanSupervectorSettings()).extract([("a", frames)])
    np.testing.assert_allclose(vector, expected.ravel(), atol=1e-4)


def test_nap_damps_a_sampled_nuisance_to_ten_times_the_floor_and_leaves_the_rest():
    random = np.random.default_rng(0)
    basis, labels = np.linalg.qr(random.normal(size=(300, 300)))[0], np.arange(3000) % 100
    noise = random.normal(size=(3000, 300)) * np.append([20, 10, 5], np.ones(297))
    vectors = (3 * random.normal(size=(100, 300))[labels] + noise) @ basis.T
    data = LabelledEmbeddings.from_names(vectors.astype(np.float32), list(map(str, labels)))
    _, after = fit_transform(data, TransformSettings("nap", nap_rank=10))
    variances = np.diag(basis.T @ after.within_scatter @ basis) / after.degrees_within
    np.testing.assert_allclose(variances, np.append([10] * 3, np.ones(297)), rtol=0.15)
