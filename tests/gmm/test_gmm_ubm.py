from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp

from helpers import random_gmm, read, write
from spkrec.io.models import save_model
from spkrec.scoring.trials import LOST_SCORE
from supervector_formulas import joint_log_likelihoods, map_adapt


@pytest.fixture
def corpus(spkrec):
    random = np.random.default_rng(0)
    ubm = random_gmm(8, 3, random, spread=1.5)
    shifts = {name: random.normal(0, 0.5, 3).astype(np.float32) for name in "abc"}
    enroll = {f"{name}{take}": ubm.sample(60, random) + shifts[name] for name in "abc" for take in (1, 2)}
    lengths = {"a": 300, "b": 9000, "c": 1}
    test = {name: ubm.sample(length, random) + shifts[name] for name, length in lengths.items()}
    save_model("ubm", ubm)
    write("ark:enroll", enroll)
    write("ark:test", test)
    Path("utt2spk").write_text("".join(f"{key} {key[0]}\n" for key in enroll))
    spkrec("compute-stats", "--order=2", "ubm", "ark:enroll", "ark:stats")
    return ubm, enroll, test


@pytest.mark.parametrize("top", [1, 3, 20])
@pytest.mark.parametrize("parts", ["weights,means,variances", "means"])
def test_scores_follow_the_formulas(spkrec, corpus, top, parts):
    ubm, enroll, test = corpus
    spkrec("enroll-gmms", "--relevance=4", f"--adapt={parts}", "ubm", "ark:stats", "utt2spk", "speakers")
    spkrec("score-gmms", f"--top={top}", "speakers", "ark:test", "ark:scores")
    for key, scores in read("ark:scores").items():
        background = joint_log_likelihoods(ubm.weights, ubm.means, ubm.variances, test[key])
        best = np.argsort(-background, axis=1)[:, :top]
        for name, score in zip("abc", scores, strict=True):
            weights, means, variances = map_adapt(ubm, np.vstack([enroll[f"{name}1"], enroll[f"{name}2"]]), 4)
            if parts == "means":
                weights, variances = ubm.weights, ubm.variances
            own = joint_log_likelihoods(weights, means, variances, test[key])
            own, other = (logsumexp(np.take_along_axis(side, best, 1), axis=1) for side in (own, background))
            assert score == pytest.approx(np.mean(own - other), abs=1e-4)


def test_a_lost_speaker_keeps_a_column_and_an_unexplained_one_is_refused(spkrec, corpus):
    Path("utt2spk").write_text(Path("utt2spk").read_text() + "gone1 bb\n")
    assert "no entry for gone1" in spkrec.fails("enroll-gmms", "ubm", "ark:stats", "utt2spk", "speakers")
    Path("lost").write_text("gone1 silent\n")
    spkrec("enroll-gmms", "--lost=lost", "ubm", "ark:stats", "utt2spk", "speakers")
    spkrec("score-gmms", "speakers", "ark:test", "ark:scores")
    scores = read("ark:scores")
    assert [scores["a"].argmax(), scores["b"].argmax()] == [0, 1]
    assert scores["a"][2] == LOST_SCORE


def test_bad_input_is_named(spkrec, corpus):
    spkrec("compute-stats", "ubm", "ark:enroll", "ark:first")
    assert "--order=2" in spkrec.fails("enroll-gmms", "ubm", "ark:first", "utt2spk", "speakers")
    assert "--adapt=mean" in spkrec.fails("enroll-gmms", "--adapt=mean", "ubm", "ark:first", "utt2spk", "x")
    spkrec("enroll-gmms", "--adapt=means", "ubm", "ark:first", "utt2spk", "speakers")
    write("ark:wide", {"odd": np.ones((5, 4), np.float32)})
    assert "key odd" in spkrec.fails("score-gmms", "speakers", "ark:wide", "ark:scores")
