import numpy as np
import pytest

from spkrec.numerics.cholesky import BandedCholesky


@pytest.mark.parametrize("size", [1, 50, 51, 170])
@pytest.mark.parametrize(("kind", "tolerance"), [(np.float64, 1e-11), (np.float32, 3e-4)])
def test_it_agrees_with_lapack_up_to_the_limit_of_conditioning(size, kind, tolerance):
    random = np.random.default_rng(0)
    rotations = np.linalg.qr(random.normal(size=(3, size, size)))[0]
    matrices = (rotations * np.logspace(0, 4, size)) @ rotations.mT
    right = random.normal(size=(3, size, 2))
    factor = BandedCholesky(matrices.astype(kind))
    assert factor.log_determinant == pytest.approx(np.linalg.slogdet(matrices)[1].sum(), abs=30 * tolerance)
    np.testing.assert_allclose(factor.solve(right), np.linalg.solve(matrices, right), atol=tolerance)
    np.testing.assert_allclose(factor.invert(), np.linalg.inv(matrices), atol=tolerance)
