from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from helpers import read, write
from spkrec.evaluation.intervals import verification
from spkrec.evaluation.metrics import Costs
from spkrec.io.trials import read_scores, read_trials
from spkrec.scoring.calibration import (
    Calibration,
    CalibrationSettings,
    adapted,
    ready_calibration,
    train_calibration,
)


def gaussian_scores(count=40000):
    """Two independent systems whose true log-likelihood ratio is 2·s₀ + 0.1·s₁ − 7.5."""
    random = np.random.default_rng(0)
    target = random.random(count) < 0.2
    return np.array([random.normal(2 * target, 1), random.normal(50 + 10 * target, 10)]), target


@pytest.mark.parametrize("prior", [0.5, 0.05])
def test_the_true_ratio_is_recovered_at_any_prior(prior):
    scores, target = gaussian_scores()
    scores[0, :50] = -1e9
    calibration = train_calibration(scores, target, CalibrationSettings(p_target=prior))
    np.testing.assert_allclose([*calibration.weights, calibration.offset], [2, 0.1, -7.5], rtol=0.05)
    assert (calibration.apply(scores) == -1e9).sum() == 50


def test_caution_lowers_every_ratio_by_a_share_of_the_targets_mean():
    scores, target = gaussian_scores(2000)
    plain, cautious = (
        train_calibration(scores, target, CalibrationSettings(llr_offset=share)).apply(scores)
        for share in (0, 0.4)
    )
    np.testing.assert_allclose(plain - cautious, 0.4 * plain[target].mean())


def test_separable_constant_and_repeated_scores_give_finite_ratios():
    target = np.arange(20) < 5
    scores = np.array([target + np.linspace(0, 0.1, 20)] * 2 + [np.full(20, 0.1)])
    llrs = train_calibration(scores, target, CalibrationSettings()).apply(scores)
    assert 2 < llrs[target].min() < 12 and -12 < llrs[~target].max() < -2


def test_cllr_its_minimum_and_the_actual_cost_agree_with_their_formulas():
    scores, target = gaussian_scores(3000)
    llrs = np.round(3 * scores[0] - 1, 1)
    figures = verification(llrs, target, np.arange(3000) % 20, Costs(0.1, 2, 1), calibrated=True)

    def cllr(chances):
        return -(np.log2(chances[target]).mean() + np.log2(1 - chances[~target]).mean()) / 2

    _, place = np.unique(llrs, return_inverse=True)
    shares = np.where(target, 1 / target.sum(), 1 / (~target).sum())
    weights = np.bincount(place, shares)
    best = isotonic_regression(np.bincount(place, shares * target) / weights, weights=weights).x[place]
    accepted = llrs >= np.log(0.9 / 0.2)
    expected = {
        "cllr": cllr(1 / (1 + np.exp(-llrs))),
        "min_cllr": cllr(best),
        "act_dcf": (0.2 * np.mean(~accepted[target]) + 0.9 * np.mean(accepted[~target])) / 0.2,
    }
    for name, value in expected.items():
        assert figures[name].value == pytest.approx(value)
        assert np.median(figures[name].replicates) == pytest.approx(value, rel=0.05)


def test_the_tools_fuse_trials_and_tables_alike(spkrec):
    scores, target = gaussian_scores(200)
    pairs = [f"{'ab'[row % 2]} t{row // 2}" for row in range(200)]
    Path("trials").write_text(
        "".join(f"{pair} {'non' * (not same)}target\n" for pair, same in zip(pairs, target, strict=True))
    )
    for name, values in zip("xy", scores, strict=True):
        Path(name).write_text(
            "".join(sorted(f"{pair} {value}\n" for pair, value in zip(pairs, values, strict=True)))
        )
        write(f"ark:{name}.ark", {f"t{row}": part for row, part in enumerate(values.reshape(-1, 2))})
    spkrec("train-calibration", "trials", "x", "y", "m.mdl")
    spkrec("apply-calibration", "m.mdl", "trials", "x", "y", "llr")
    spkrec("calibrate-speakers", "m.mdl", "ark:x.ark", "ark:y.ark", "ark:llr.ark")
    expected = train_calibration(scores, target, CalibrationSettings()).apply(scores)
    np.testing.assert_allclose(read_scores("llr", read_trials("trials")), expected, atol=1e-5)
    np.testing.assert_allclose(np.hstack(list(read("ark:llr.ark").values())), expected, atol=1e-4)
    assert "for 2 systems' scores, not 1" in spkrec.fails("apply-calibration", "m.mdl", "trials", "x", "llr")
    write("ark:more.ark", read("ark:y.ark") | {"extra": np.ones(2)})
    for tables in (("ark:x.ark", "ark:more.ark"), ("ark:more.ark", "ark:x.ark")):
        assert "more.ark has extra" in spkrec.fails("calibrate-speakers", "m.mdl", *tables, "ark:llr.ark")


def test_a_calibration_keeps_how_strangers_scored():
    calibration = train_calibration(*gaussian_scores(), CalibrationSettings())
    # For two unit normals √5 apart, a non-target's LLR has the mean −5/2 and the variance 5.
    assert (calibration.strangers.mean, calibration.strangers.deviation) == pytest.approx(
        (-2.5, 5**0.5), rel=0.05
    )


def test_the_ready_calibration_is_adapted_as_far_as_there_are_speakers():
    ready = ready_calibration()
    fitted = Calibration(ready.weights + 10, ready.offset - 4)
    assert adapted(ready, fitted, 0).offset == ready.offset
    halfway = adapted(ready, fitted, 60)
    assert (halfway.weights[0], halfway.offset) == pytest.approx((ready.weights[0] + 5, ready.offset - 2))
