"""What several tests of the recipes assert."""

from pathlib import Path

import pytest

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
