"""What several tests of the recipes assert."""

import json
from pathlib import Path

import pytest


def assert_gives_the_recipes_scores(spkrec, work, corpus):
    system, test = f"{work}/exp/system", "voice001/test0.wav"
    spkrec("enroll-speakers", system, corpus / "enroll")
    (answer,) = json.loads(spkrec("identify", "--json", "--top=100", system, corpus / "test" / test))
    lines = map(str.split, Path(work, "exp/scores.txt").read_text().splitlines())
    expected = {model: float(score) for model, key, score in lines if key == test}
    assert {match["name"]: match["llr"] for match in answer["ranking"]} == pytest.approx(expected, abs=5e-3)
