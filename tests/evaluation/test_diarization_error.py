"""DER and JER against worked cases and a count on a grid, and the RTTM that they are read from."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spkrec.diarization.turns import Turn
from spkrec.errors import SpkrecError
from spkrec.evaluation.diarization_error import DiarizationErrors, diarization_errors
from spkrec.io.rttm import as_field, read_rttm, read_uem, rttm_lines
from spkrec.io.text import write_lines

# Whether each of three speakers talks in each of twelve seconds.
GRIDS = st.lists(st.booleans(), min_size=36, max_size=36).map(lambda cells: np.reshape(cells, (3, 12)))


def test_a_worked_case():
    reference = [Turn(0, 10, "ann"), Turn(8, 14, "bob")]
    hypothesis = [Turn(0, 11, "x"), Turn(11, 16, "y")]
    errors, mapping = diarization_errors(reference, hypothesis, collar=0)
    assert mapping == {"x": "ann", "y": "bob"}
    assert errors[:4] == (16, 2, 2, 1)
    assert errors.rates()["jer"] == pytest.approx(100 * (1 / 11 + 5 / 8) / 2)
    assert diarization_errors(reference, hypothesis, collar=0.25)[0][:4] == (14, 1.5, 1.75, 0.75)
    assert diarization_errors(reference, hypothesis, 0, scored=[(0, 8)])[0] == (8, 0, 0, 0, 0, 1, 1)
    assert DiarizationErrors.total([errors, errors]).rates() == errors.rates()


def test_nothing_on_one_side_or_both():
    talk = [Turn(0, 5, "ann")]
    for reference, hypothesis, rate in ((talk, [], 100), ([], talk, 100), ([], [], 0)):
        rates = diarization_errors(reference, hypothesis)[0].rates()
        assert (rates["der"], rates["jer"]) == (rate, rate)


@given(GRIDS, GRIDS)
def test_errors_are_those_of_the_best_mapping_on_a_grid(truth, guess):
    def turns(grid):
        return [Turn(second, second + 1, str(speaker)) for speaker, second in np.argwhere(grid)]

    errors, _ = diarization_errors(turns(truth), turns(guess), collar=0)
    orders = [guess[list(order)] for order in permutations(range(3))]
    most_right = max((truth & order).sum() for order in orders)
    assert sum(errors[1:4]) == np.maximum(truth.sum(axis=0), guess.sum(axis=0)).sum() - most_right
    agreement = max(
        ((truth & order).sum(axis=1) / (truth | order).sum(axis=1).clip(1)).sum() for order in orders
    )
    assert errors.jaccard == pytest.approx(truth.any(axis=1).sum() - agreement)


def test_rttm_is_read_as_real_files_have_it():
    lines = [
        "\ufeff;; made by hand",
        "SPKR-INFO call 1 <NA> <NA> <NA> unknown MÉO069 <NA> <NA>",
        "",
        "SPEAKER\tcall\t1\t5.5\t1\t<NA>\t<NA>\tME\u0301O069\t<NA>",
        "# another comment",
        "speaker  call 1 1 2.25 <NA> <NA> MÉO069 0.9 <NA> ;; unsure",
        "LEXEME call 1 1.0 0.3 hello lex MÉO069 <NA> <NA>",
        "SPEAKER other 1 0 1 <NA> <NA> #2",
    ]
    Path("a.rttm").write_bytes("\r\n".join(lines).encode())
    assert read_rttm("a.rttm") == {
        "call": [Turn(1, 3.25, "MÉO069"), Turn(5.5, 6.5, "MÉO069")],
        "other": [Turn(0, 1, "#2")],
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("SPEAKER,a,1,0,1,<NA>,<NA>,ann,<NA>,<NA>", "ten fields with spaces between"),
        ("SPEAKER a 1 0,5 1 <NA> <NA> ann <NA> <NA>", "'0,5' is not a time"),
        ("SPEAKER a 1 0 -1 <NA> <NA> ann <NA> <NA>", "'-1' is not a time"),
        ("SPEAKER a 1 nan 1 <NA> <NA> ann <NA> <NA>", "'nan' is not a time"),
        ("SPEAKER a 1 0 1 <NA> <NA> Ann Lee <NA>", "cannot hold a space"),
        ("SPEAKR a 1 0 1 <NA> <NA> ann <NA> <NA>", "ten fields"),
    ],
)
def test_a_bad_line_is_named(line, cause):
    Path("a.rttm").write_text(f";; comment\n{line}\n")
    with pytest.raises(SpkrecError, match=f"a.rttm:2: .*{cause}"):
        read_rttm("a.rttm")


def test_uem():
    Path("a.uem").write_text("call 1 0 10.5\n;; comment\ncall 1 20 30\n")
    assert read_uem("a.uem") == {"call": [(0, 10.5), (20, 30)]}
    Path("a.uem").write_text("call 1 5 2\n")
    with pytest.raises(SpkrecError, match=r"a\.uem:1: a stretch cannot run"):
        read_uem("a.uem")


NAMES = st.text(min_size=1, max_size=6) | st.sampled_from(["#", ";;", "; ;", "a\u00a0b", "<NA>"])


@given(NAMES, NAMES)
def test_any_names_are_written_as_one_field_each(recording, speaker):
    write_lines("a.rttm", rttm_lines(recording, [Turn(1, 2.5, speaker)]))
    assert len(Path("a.rttm").read_text().split()) == 10
    assert read_rttm("a.rttm") == {as_field(recording): [Turn(1, 2.5, as_field(speaker))]}
