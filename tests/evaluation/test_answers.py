"""The report's rates of names are those of the system itself."""

from pathlib import Path

import numpy as np
import pytest

from helpers import read_results
from spkrec.evaluation.answers import NOBODY, answer_figures, answers_to_llrs
from spkrec.scoring.open_set import Strangers
from spkrec.scoring.trials import LOST_SCORE


def test_a_table_gives_right_wrong_refused_and_named_strangers():
    llrs = np.full((5, 12), -8.0)
    llrs[:, 3] = LOST_SCORE
    llrs[0, 0] = llrs[1, 5] = llrs[3, 7] = 9
    truth = np.array([0, 1, 2, NOBODY, NOBODY])
    answers = answers_to_llrs(llrs, truth, Strangers(-8, 3))
    assert answers.named.tolist() == [0, 5, NOBODY, 7, NOBODY]
    assert answers.named_as_stranger.tolist() == [False, True, False, True, False]
    figures = answer_figures(answers, truth, list("abcde"))
    assert [item.value for item in figures.values()] == pytest.approx([100 / 3] * 3 + [40])


def test_a_cllr_over_one_is_called_useless(spkrec):
    Path("trials").write_text("a x target\nb x nontarget\na y nontarget\nb y target\n")
    Path("utt2spk").write_text("x a\ny b\n")
    for sign, is_useless in ((1, False), (-1, True)):
        Path("llrs").write_text(f"a x {3 * sign}\nb x {-3 * sign}\na y {-3 * sign}\nb y {3 * sign}\n")
        spkrec("measure-verification", "--calibrated=mine", "trials", "utt2spk", "out.json", "all/mine=llrs")
        spkrec("report", "out.json", "exp")
        assert ("of no use" in Path("exp/results.txt").read_text()) == is_useless
    assert read_results(".")["trials", "all", "mine", "cllr"][0] > 1
