"""What several tests of the recipes assert."""

import json
from pathlib import Path

import pytest

from helpers import read_results
from spkrec import System


def plain_llrs(system, audio, rate=None):
    """Each enrolled speaker's calibrated LLR, before the open-set decision has discounted it."""
    listener, enrolled = system.listener, system._store.everyone()
    test = listener.embed(listener.loader.load(audio, rate, None))
    return dict(zip(enrolled.names, listener.recogniser.llrs([test], enrolled.models)[0], strict=True))


def assert_gives_the_recipes_scores(spkrec, work, corpus):
    system, test = f"{work}/exp/system", "voice001/test0.wav"
    spkrec("enroll-speakers", system, corpus / "enroll")
    lines = map(str.split, Path(work, "exp/scores.txt").read_text().splitlines())
    expected = {model: float(score) for model, key, score in lines if key == test}
    assert plain_llrs(System(system), corpus / "test" / test) == pytest.approx(expected, abs=5e-3)


def assert_reports_the_systems_answers(spkrec, work, corpus):
    """For a system in which the corpus's `enroll` is enrolled."""
    assert Path(work, "exp/results.txt").read_text().split()[3:7] == [
        "right",
        "wrong",
        "refused",
        "strangers_named",
    ]
    answers = json.loads(spkrec("identify", "--json", f"{work}/exp/system", corpus / "test"))
    right = sum(answer["name"] == Path(answer["path"]).parent.name for answer in answers)
    refused = sum(answer["name"] is None for answer in answers)
    reported = {key[3]: value for key, (value, *_) in read_results(work).items() if key[0] == "answers"}
    assert reported["right"] == pytest.approx(100 * right / len(answers), abs=1)
    assert reported["refused"] == pytest.approx(100 * refused / len(answers), abs=1)
