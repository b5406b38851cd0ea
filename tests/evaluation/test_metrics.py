from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy

from spkrec.evaluation.intervals import error_share, verification
from spkrec.evaluation.metrics import (
    Costs,
    equal_error_rate,
    error_rates,
    min_cllr,
    min_detection_cost,
    rates_from_counts,
)
from spkrec.io.text import write_lines

TIED_SCORES = st.lists(st.integers(0, 6), min_size=1, max_size=20)
TRIALS = "a t1 target\nb t1 nontarget\na t2 nontarget\nb t2 target\n"
SCORES = "a t1 2\nb t1 1\na t2 0.5\nb t2 0.5\n"


@given(TIED_SCORES, TIED_SCORES)
def test_eer_and_min_dcf_agree_with_a_sweep_of_thresholds(targets, nontargets):
    miss = np.array([np.mean(np.array(targets) < threshold) for threshold in range(8)])
    alarm = np.array([np.mean(np.array(nontargets) >= threshold) for threshold in range(8)])
    rates = error_rates(np.array(targets + nontargets), np.arange(len(targets + nontargets)) < len(targets))
    assert equal_error_rate(*rates) == pytest.approx(100 * np.interp(0, miss - alarm, miss), abs=1e-9)
    cost = min_detection_cost(*rates, Costs(p_target=0.2, c_miss=10))
    assert cost == pytest.approx((2 * miss + 0.8 * alarm).min() / 0.8)


def test_intervals_cover_the_truth_when_errors_cluster_by_speaker():
    random, speaker = np.random.default_rng(0), np.repeat(np.arange(60), 20)
    intervals = [
        error_share(random.random(1200) < random.beta(1, 3, 60)[speaker], speaker).interval()
        for _ in range(400)
    ]
    assert 0.9 <= np.mean([low <= 25 <= high for low, high in intervals]) <= 0.98


def test_many_speakers_give_the_binomial_interval():
    errors = np.arange(3000) < 600
    assert error_share(errors, np.arange(3000)).interval() == pytest.approx((20 - 1.43, 20 + 1.43), abs=0.2)


def test_a_paired_interval_sees_a_gap_that_single_intervals_hide():
    random, speaker = np.random.default_rng(0), np.repeat(np.arange(30), 400)
    target = random.random(len(speaker)) < 0.3
    scores = random.normal(target * random.uniform(0, 4, 30)[speaker])
    worse, better = (
        verification(scores + gain * target, target, speaker, Costs())["eer"] for gain in (0, 0.2)
    )
    assert better.interval()[1] > worse.interval()[0]
    assert better.minus(worse).interval()[1] < 0
    assert np.median(worse.replicates) == pytest.approx(worse.value, abs=0.5)


def evaluate(spkrec, trials=TRIALS, scores=SCORES):
    Path("trials").write_text(trials, newline="")
    Path("scores").write_text(scores)
    return spkrec("evaluate", "trials", "scores")


def test_a_tie_for_first_is_an_error(spkrec):
    lines = set(evaluate(spkrec).splitlines())
    assert {"eer 50.0000", "min_dcf 0.5000", "id_error 50.0000", "top5_error 0.0000"} <= lines


@pytest.mark.parametrize(
    "changes",
    [
        {
            "trials": "\ufeff"
            + TRIALS.replace("\n", "\r\n\r\n").replace(" ", "\t").replace("target", "Target")
        },
        {"trials": "1 a t1\n0 b t1\n0 a t2\n1 b t2"},
        {"trials": "enrol,test,label\n" + TRIALS.replace(" ", ",")},
        {"scores": "file1;file2;score\n" + SCORES.replace(" ", ";").replace(".", ",")},
        {"scores": "".join(reversed(SCORES.splitlines(True))) + "c t9 7\n"},
    ],
)
def test_other_spellings_and_orders_give_the_same_figures(spkrec, changes):
    assert evaluate(spkrec, **changes) == evaluate(spkrec)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scores": SCORES.replace("b t1 1\n", "")}, "no score for the trial `b t1`"),
        ({"scores": SCORES.replace(" 1\n", " nan\n")}, "scores:2: the score 'nan'"),
        ({"scores": SCORES.replace("a t2 0.5", "a t2 0,5")}, "scores:3: the score '0,5'"),
        ({"trials": "a t1\ntarget b t1 nontarget\n"}, "trials:2: expected 2 fields"),
        ({"scores": SCORES + "a t1 3\n"}, "two different scores"),
        ({"scores": ""}, "4 of 4 trials have none"),
        ({"trials": TRIALS + "\na t1 maybe\n"}, "trials:6: the label 'maybe'"),
        ({"trials": TRIALS + "a t1 nontarget\n"}, "listed twice"),
        ({"trials": "a t1 target\n"}, "both target and non-target"),
    ],
)
def test_bad_trials_and_scores(spkrec, changes, cause):
    assert cause in evaluate(spkrec.fails, **changes)


def test_min_cllr_of_many_curves_agrees_with_the_min_max_formula_of_isotonic_regression():
    random = np.random.default_rng(0)
    targets, others = random.poisson([[np.linspace(0, 3, 300)] * 5, [np.linspace(4, 0, 300)] * 5])
    found = min_cllr(*rates_from_counts(targets, others))
    for value, one, other in zip(found, targets, others, strict=True):
        one, other = (side[one + other > 0] / side.sum() for side in (one, other))
        hits, totals = (np.append(0, np.cumsum(side)) for side in (one, one + other))
        chances = np.array(
            [
                ((hits[at + 1 :] - hits[: at + 1, None]) / (totals[at + 1 :] - totals[: at + 1, None]))
                .min(axis=1)
                .max()
                for at in range(len(one))
            ]
        ).clip(0, 1)
        assert value == pytest.approx(-(xlogy(one, chances) + xlogy(other, 1 - chances)).sum() / np.log(4))


def test_evaluate_gives_the_same_values_with_and_without_intervals(spkrec):
    random = np.random.default_rng(0)
    pairs = [(f"s{model} u{test}", test % 9 == model) for model in range(9) for test in range(40)]
    Path("trials").write_text("".join(f"{pair} {'non' * (not own)}target\n" for pair, own in pairs))
    Path("scores").write_text("".join(f"{pair} {random.normal(4 * own - 2, 2)}\n" for pair, own in pairs))
    plain, wide = (
        spkrec("evaluate", f"--intervals={flag}", "trials", "scores") for flag in ("false", "true")
    )
    assert plain.splitlines() == [" ".join(line.split()[:2]) for line in wide.splitlines()]
    assert len(plain.splitlines()) == 7


def test_no_errors_give_about_the_exact_binomial_interval():
    exact = 100 * (1 - 0.025 ** (1 / 59))
    assert error_share(np.zeros(59), np.arange(59)).interval() == pytest.approx((0, exact), abs=0.3)
    assert error_share(np.ones(59), np.arange(59)).interval() == pytest.approx((100 - exact, 100), abs=0.3)
    target = np.arange(590) % 10 == 0
    figures = verification(20.0 * target - 10, target, np.arange(590) // 10, Costs(), calibrated=True)
    assert figures["eer"].interval() == pytest.approx((0, exact), abs=0.6)
    assert all(figures[name].interval()[1] > exact / 100 for name in ("min_dcf", "act_dcf"))


@pytest.mark.parametrize(
    ("form", "pairs"), [("id{0:02}/video/{1}.wav", 60), ("id{0:02}-video-{1}", 60), ("{2:04}", 2000)]
)
def test_intervals_on_pairs_of_utterances_resample_speakers(spkrec, form, pairs):
    """Sparse lists need their keys to tell the speakers; dense ones do not."""
    random = np.random.default_rng(0)
    keys = [[form.format(who, number, 100 * who + number) for number in range(15)] for who in range(12)]
    gaps, lines = random.uniform(0, 5, 12), {}
    for who, one, other in random.integers(0, [12, 15, 15], (pairs, 3)):
        lines[f"{keys[who][one]} {keys[who][other - 1]}"] = 1, random.normal(gaps[who])
        lines[f"{keys[who - 1][one]} {keys[who][other]}"] = 0, random.normal()
    write_lines("trials", (f"{own} {pair}" for pair, (own, _) in lines.items()))
    write_lines("scores", (f"{pair} {score}" for pair, (_, score) in lines.items()))
    write_lines("utt2spk", (f"{key} s{who:02}" for who, own in enumerate(keys) for key in own))
    told = spkrec("evaluate", "--intervals", "--utt2spk=utt2spk", "trials", "scores")
    inferred = spkrec("evaluate", "--intervals", "trials", "scores")
    assert "resample 12 speakers" in spkrec.log
    ends = [np.array(text.split()[1:4], float) for text in (inferred, told)]
    np.testing.assert_allclose(*ends, atol=1)
