from math import comb
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import zscore

from helpers import read, write
from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.measurement_files import read_measurements
from spkrec.evaluation.supervector_paper import claim_rows
from spkrec.scoring.draws import DrawSettings, draw_trials
from spkrec.scoring.fusion import fuse_by_rule, fuse_held_out, fuse_oracle
from spkrec.scoring.trials import LOST_SCORE

SPEAKERS = 60
TRUTH = np.repeat(np.arange(SPEAKERS), 6)
DRAWS = draw_trials(TRUTH, SPEAKERS, DrawSettings(draws=100))


def streams(*separations):
    """Independent unit noise, so that the best weights are in proportion to the separations."""
    noise = np.random.default_rng(0).normal(size=(len(separations), len(TRUTH), SPEAKERS))
    return (noise + np.multiply.outer(separations, np.eye(SPEAKERS)[TRUTH])).astype(np.float32)


def errors(scores):
    return DRAWS.errors_and_attempts(scores, TRUTH)[0].sum()


def test_a_draw_tests_every_utterance_of_ten_different_speakers():
    members = np.sort(np.column_stack([TRUTH[DRAWS.test], DRAWS.rivals]), axis=1).reshape(100, 60, 10)
    assert (members == members[:, :1]).all()
    assert (np.diff(members) > 0).all()
    assert not np.array_equal(draw_trials(TRUTH, SPEAKERS, DrawSettings(draws=100, seed=1)).test, DRAWS.test)
    assert draw_trials(TRUTH[:18], 3, DrawSettings()).rivals.shape == (500 * 18, 2)


def test_the_error_rate_is_the_chance_of_drawing_a_better_rival():
    (scores,) = streams(2.0)
    better = (scores > scores[np.arange(len(TRUTH)), TRUTH, None]).sum(axis=1)
    expected = np.mean([1 - comb(SPEAKERS - 1 - count, 9) / comb(SPEAKERS - 1, 9) for count in better])
    wrong, attempts = draw_trials(TRUTH, SPEAKERS, DrawSettings(draws=3000)).errors_and_attempts(
        scores, TRUTH
    )
    assert wrong.sum() / attempts.sum() == pytest.approx(expected, abs=0.005)
    assert errors(np.zeros_like(scores)) == len(DRAWS.test)


def test_fusion_recovers_the_best_weights_whatever_the_scales():
    plain = streams(2.0, 1.0, 0.0)
    fused = fuse_held_out(plain * np.float32([1, 1000, 0.01])[:, None, None] + 7, TRUTH, 5, 0)
    np.testing.assert_allclose(fused.weights.mean(axis=0), [2 / 3, 1 / 3, 0], atol=0.06)
    assert errors(fused.scores) < 0.9 * errors(plain[0])


def test_a_speaker_has_no_say_in_its_own_weights():
    plain = streams(2.0, 1.0)
    changed = plain.copy()
    changed[1, 1:6] = 50 * np.eye(SPEAKERS)[0]  # the other tests of the first test's speaker
    before, after = (fuse_held_out(each, TRUTH, 5, 0).scores for each in (plain, changed))
    np.testing.assert_array_equal(before[0], after[0])
    assert not np.array_equal(before[6:], after[6:])


def test_the_oracle_is_as_good_as_any_weights_on_a_grid():
    plain = streams(2.0, 1.0)
    best = min(errors(share * plain[0] + (1 - share) * plain[1]) for share in np.linspace(0, 1, 51))
    assert errors(fuse_oracle(plain, TRUTH, DRAWS, 0).scores) <= best


@pytest.mark.parametrize("oracle", ["false", "true"])
def test_a_missing_stream_drops_no_trial(spkrec, oracle):
    keys = [f"t{index:03}" for index in range(len(TRUTH))]
    Path("enroll").write_text("".join(f"e{index} s{index:02}\n" for index in range(SPEAKERS)))
    Path("test").write_text("".join(f"{key} s{own:02}\n" for key, own in zip(keys, TRUTH, strict=True)))
    one, two = streams(12.0, 12.0)
    two[:, 5] = LOST_SCORE
    write("ark:one", dict(zip(keys[1:], one[1:], strict=True)))
    write("ark:two", dict(zip(keys[2:], two[2:], strict=True)))
    operands = [f"--oracle={oracle}", "enroll", "test", "ark:one", "ark:two", "ark:fused"]
    assert "no entry for t000" in spkrec.fails("fuse-speakers", *operands)
    Path("lost").write_text("t000 silent\nt001 no voiced frames\n")
    spkrec("fuse-speakers", "--lost=lost", *operands)
    fused = np.array(list(read("ark:fused").values()))
    np.testing.assert_array_equal(fused[1:].argmax(axis=1), TRUTH[1:])
    spkrec("measure-draws", "--ways=60", "--draws=1", "enroll", "test", "measured", "all/fusion=ark:fused")
    assert read_measurements(["measured"])[0][0].figures["id_error"].value == pytest.approx(100 / len(TRUTH))


def test_two_speakers_and_a_constant_stream_stay_finite():
    tiny = np.float32([[[3, 1], [0, 2]], [[5, 5], [5, 5]]])
    truth = np.arange(2)
    draws = draw_trials(truth, 2, DrawSettings())
    for fused in (fuse_held_out(tiny, truth, 5, 0), fuse_oracle(tiny, truth, draws, 0)):
        np.testing.assert_array_equal(fused.scores.argmax(axis=1), truth)


def test_claims_average_paired_relative_reductions():
    def systems(extended, standard):
        swing = np.linspace(0.5, 1.5, 100)
        return {
            "extended": Estimate(extended, extended * swing),
            "supervector": Estimate(standard, standard * swing),
        }

    rows = claim_rows({"mfcc": systems(2, 4), "pitch": systems(27, 30), "plp": systems(0, 0)})
    assert rows[1:] == [["extended", "supervector", "30.0 [30.0,\xa030.0]", "32.5", "holds"]]


def test_the_mean_and_the_maximum_take_standardised_scores_and_pass_over_lost_ones():
    one, two = streams(3, 2)
    standard = zscore([one, two], axis=2)
    given = np.array([5 * one + 7, two / 100])
    given[1, 0], given[:, 1] = LOST_SCORE, LOST_SCORE
    for rule, combine in ("mean", np.mean), ("max", np.max):
        fused = fuse_by_rule(given, rule).scores
        np.testing.assert_allclose(fused[2:], combine(standard, axis=0)[2:], atol=1e-5)
        np.testing.assert_allclose(fused[0], standard[0, 0], atol=1e-5)
        assert (fused[1] == LOST_SCORE).all()
