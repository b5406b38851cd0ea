from pathlib import Path

import numpy as np
import pytest

from helpers import read, write
from spkrec.backends.back_end import BackEnd
from spkrec.backends.cosine import Cosine
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.transforms import Transform, unit_length
from spkrec.scoring.scores import Scoring


@pytest.mark.parametrize(("top", "skipped"), [(None, 0), (0, 0), (5, 0), (5, 1), (50, 1)])
@pytest.mark.parametrize("listed", [20, 20000])
def test_blocks_and_normalisation_agree_with_a_loop(top, skipped, listed):
    random = np.random.default_rng(0)
    models, tests, cohort = (unit_length(random.normal(size=(count, 6))) for count in (30, 5000, 12))
    speakers = LabelledEmbeddings.from_names(models, [f"{number:02}" for number in range(30)])
    back_end = BackEnd(Transform(6, ()), Cosine())
    scoring = Scoring(back_end if top is None else back_end.with_cohort(cohort, top, skipped), speakers)
    model, test = random.integers(30, size=listed), random.integers(5000, size=listed)

    def expected(pair):
        raw, closest = (
            pair[0] @ pair[1],
            [np.sort(cohort @ side)[::-1][skipped:][: top or None] for side in pair],
        )
        return raw if top is None else np.mean([(raw - scores.mean()) / scores.std() for scores in closest])

    scores = scoring.listed(tests, model, test)
    np.testing.assert_allclose(
        scores[:20], list(map(expected, zip(models[model[:20]], tests[test[:20]], strict=True))), atol=1e-4
    )
    np.testing.assert_allclose(scores, scoring.all_pairs(tests)[test, model], atol=1e-4)


@pytest.fixture
def enrolled(spkrec):
    write("ark:v.ark", {"a1": [1.0, 0], "a2": [0.0, 1], "c1": [0.0, -1], "t": [1.0, 1]})
    Path("utt2spk").write_text("a1 a\na2 a\nb1 b\nc1 c\n")
    Path("lost").write_text("b1 silent\nquiet silent\n")
    spkrec(
        "train-backend", "--method=cosine", "--transform=none", "--lost=lost", "ark:v.ark", "utt2spk", "m.mdl"
    )
    return "--lost=lost", "m.mdl", "ark:v.ark", "utt2spk"


def test_models_are_speakers_or_utterances_and_lost_sides_score_lowest(spkrec, enrolled):
    Path("trials").write_text("a t target\na1 t target\nb t nontarget\na quiet target\n")
    spkrec("score-trials", *enrolled, "ark:v.ark", "trials", "scores")
    np.testing.assert_allclose(np.loadtxt("scores", usecols=2), [1, 0.5**0.5, -1e9, -1e9], rtol=1e-6)
    spkrec("score-speakers", *enrolled, "ark:v.ark", "ark:all.ark")
    np.testing.assert_allclose(read("ark:all.ark")["t"], [1, -1e9, -(0.5**0.5)], rtol=1e-6)


@pytest.mark.parametrize(
    ("trial", "tests", "cause"),
    [
        ("z t", "v", "no speaker or utterance z"),
        ("a gone", "v", "no entry for gone"),
        ("a t", "wide", "3 dimensions"),
        ("a t", "huge", "key t: it holds a value beyond"),
    ],
)
def test_no_trial_is_dropped_silently(spkrec, enrolled, trial, tests, cause):
    write("ark:huge.ark", {"t": [1, 1e300]})
    write("ark:wide.ark", {"t": np.ones(3)})
    Path("trials").write_text(f"{trial} target\n")
    assert cause in spkrec.fails("score-trials", *enrolled, f"ark:{tests}.ark", "trials", "scores")
