import numpy as np
import pytest

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.nuisance import damping
from spkrec.backends.transforms import TransformSettings, fit_transform
from spkrec.errors import SpkrecError


def test_damping_whitens_the_covariance_that_it_names():
    movements = np.random.default_rng(0).normal(size=(500, 8)) * np.arange(1, 9) @ np.tri(8)
    covariance = movements.T @ movements
    nuisance = damping(movements, 0.5)
    matrix = np.eye(8) - nuisance @ nuisance.T
    whitened = matrix @ (np.eye(8) + 0.5 * 8 * covariance / np.trace(covariance)) @ matrix
    np.testing.assert_allclose(whitened, np.eye(8), atol=1e-5)


def shared_offset(speakers, size=192):
    labels = np.repeat(np.arange(speakers), 3)
    random = np.random.default_rng(0)
    vectors = 1 + random.normal(size=(speakers, size))[labels] + random.normal(0, 0.3, (len(labels), size))
    return LabelledEmbeddings.from_names(vectors, [f"s{label}" for label in labels])


def test_adapting_removes_more_of_a_shared_offset_with_more_speakers():
    few, many = (fit_transform(shared_offset(count), TransformSettings("adapt"))[1] for count in (3, 540))
    assert few.vectors.mean() > 0.9 and many.vectors.mean() == pytest.approx(0.1, abs=0.02)


def test_the_ready_transform_takes_only_its_networks_size():
    settings = TransformSettings("campplus,adapt,length-norm")
    transform, transformed = fit_transform(shared_offset(2), settings)
    np.testing.assert_allclose(transform.apply(shared_offset(2).vectors), transformed.vectors, atol=1e-5)
    with pytest.raises(SpkrecError, match="takes 192 dimensions, not 10"):
        fit_transform(shared_offset(2, 10), settings)
