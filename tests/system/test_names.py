"""Strangers stay unknown: a small trained system, on synthetic voices that share a channel."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from recipe_checks import plain_llrs
from spkrec import System
from spkrec.corpora.synthetic import RATE, Voice, speak
from spkrec.system.decision import SEVERAL_VOICES, SHARED_CHANNEL

BEEP = 0.2 * np.sin(2 * np.pi * 1100 * np.arange(RATE // 2) / RATE)


def noisy(samples):
    noise = np.random.default_rng(int(1e6 * np.abs(samples).sum())).normal(size=len(samples) + 7)
    return samples + np.convolve(noise, np.ones(8), "valid") * samples.std() / 8


@pytest.fixture(scope="module")
def strangers():
    """A clip from each of eight voices that the system has never heard."""
    generators = map(np.random.default_rng, range(100, 108))
    return [speak(Voice.draw(random), 2.7, random) for random in generators]


@pytest.fixture
def own(clips):
    return lambda number: [soundfile.read(path)[0] for path in clips(number)]


def test_a_shared_beep_makes_no_match_and_spoils_none(system, own, strangers):
    team = System(system)
    team.enroll("Ann", [np.r_[BEEP, clip] for clip in own(0)[:4]], rate=RATE)
    assert not any(team.verify("Ann", [np.r_[BEEP, clip] for clip in strangers[:3]], rate=RATE))
    plain, beeped = (plain_llrs(team, clip, RATE)["Ann"] for clip in (own(0)[7], np.r_[BEEP, own(0)[7]]))
    assert plain > 3 and beeped == pytest.approx(plain, abs=1.5)


def test_shared_noise_is_discounted_with_the_reason(spkrec, system, own, strangers):
    team = System(system)
    team.enroll("Ann", list(map(noisy, own(0)[:4])), rate=RATE, force=True)
    tests = list(map(noisy, strangers))
    decisions = team.identify(tests, rate=RATE)
    were_named = [plain_llrs(team, test, RATE)["Ann"] >= np.log(5) for test in tests]
    assert all(were_named) and sum(map(bool, decisions)) <= 2
    assert all(decision.reason == (None if decision else SHARED_CHANNEL) for decision in decisions)
    soundfile.write("x.wav", tests[np.argmin([decision.llr for decision in decisions])], RATE)
    assert spkrec("verify", system, "Ann", "x.wav").split("\t")[1] == "unknown"
    assert f"x.wav: unknown, since {SHARED_CHANNEL}" in spkrec.log
    assert json.loads(spkrec("identify", "--json", system, "x.wav"))[0]["reason"] == SHARED_CHANNEL


def test_two_voices_get_no_name(system, own):
    team = System(system)
    team.enroll("Ann", own(0)[:6], rate=RATE)
    alone, mixed = np.hstack(own(0)[5:]), np.hstack([*own(0)[5:], *own(1)[:2]])
    assert team.identify(alone, rate=RATE).name == "Ann"
    for answer in (team.identify(mixed, rate=RATE), team.compare(mixed, alone, rate=RATE)):
        assert not answer and answer.llr < 0 and answer.reason == SEVERAL_VOICES


def test_recalibrating_lowers_a_rooms_ratios_and_keeps_the_speakers(spkrec, system, own, strangers):
    System(system).enroll("Ann", list(map(noisy, own(0)[:4])), rate=RATE, force=True)
    Path("people/zoë").mkdir(parents=True)
    for name, clip in zip(("zoë/1", "b", "c", "d", "e"), strangers, strict=False):
        soundfile.write(f"people/{name}.wav", noisy(clip), RATE)
    soundfile.write("people/zoë/silent.wav", np.zeros(RATE), RATE)

    def llr():
        return plain_llrs(System(system), noisy(strangers[-1]), RATE)["Ann"]

    before = llr()
    spkrec("recalibrate", system, "people")
    assert "silent.wav: no speech" in spkrec.log and (after := llr()) < min(0, before - 3)
    spkrec("recalibrate", system, "people")
    assert llr() == after
    assert "speech of 1 people, and 5 is the least" in spkrec.fails("recalibrate", system, "people/zoë")
    assert "no such folder" in spkrec.fails("recalibrate", system, "gone")
    assert "either a folder" in spkrec.fails("recalibrate", system)
    spkrec("recalibrate", "--undo", system)
    assert llr() == before
