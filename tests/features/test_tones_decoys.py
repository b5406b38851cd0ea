import numpy as np
import pytest
from scipy import signal

from spkrec.features.decoys import make_decoys
from spkrec.features.frontend import FrontEnd
from spkrec.features.speech_check import speech_fault
from spkrec.features.tones import without_tones

RATE = 16000


def beep(*hertz, seconds=0.5):
    return 3000 * np.sin(2 * np.pi * np.outer(hertz, np.arange(seconds * RATE)) / RATE).sum(axis=0)


@pytest.mark.parametrize("tone", [beep(440), beep(1000, seconds=0.2), beep(697, 1336), beep(2600, seconds=2)])
def test_a_tone_is_cut_wherever_it_stands(speech, tone):
    for place in (0, len(speech) // 2, len(speech)):
        left = without_tones(np.insert(speech.astype(float), place, tone), RATE)
        assert len(speech) - 0.1 * RATE < len(left) <= len(speech)


def test_speech_silence_and_scraps_are_left_as_they_are(speech):
    for samples in (speech, np.pad(speech, RATE), np.zeros(RATE), speech[:10], speech[:0]):
        assert without_tones(samples, RATE) is samples


def test_a_front_end_cuts_tones_only_when_told_to(speech):
    beeped = np.r_[beep(900), speech]
    plain, kept, cut = (
        len(FrontEnd(cut_tones=cuts).extract([samples])[0])
        for cuts, samples in ((False, speech), (False, beeped), (True, beeped))
    )
    assert kept > plain + 40 and cut == pytest.approx(plain, abs=6)


def test_a_short_word_is_speech(speech):
    loudest = np.abs(speech[RATE // 4 : -RATE // 4]).argmax() + RATE // 4
    assert not speech_fault(speech[loudest - RATE // 8 : loudest + RATE // 8], RATE)


def test_decoys_move_a_resonance_and_those_of_other_formants_keep_the_line():
    random = np.random.default_rng(0)
    vowels = [
        signal.lfilter(*signal.iirpeak(hertz, 8, fs=RATE), random.normal(size=RATE)) for hertz in (900, 2200)
    ]
    line = signal.butter(16, 4000, fs=RATE, output="sos")
    samples = 3000 * signal.sosfilt(line, np.hstack(vowels) + random.normal(0, 0.02, 2 * RATE))
    decoys = make_decoys(samples, RATE)
    assert [len(decoy) / RATE for decoy in decoys] == [2.5, 1.6, 2, 2]
    for decoy, scale in zip(decoys, (0.8, 1.25, 0.7, 1.42), strict=True):
        hertz, first = signal.welch(decoy[RATE // 10 : RATE // 2], RATE)
        before = signal.welch(samples[RATE // 10 : RATE // 2], RATE)[1]
        moved = round(900 * scale / hertz[1])
        assert first[moved] / first.sum() > 2 * before[moved] / before.sum()
    for decoy in decoys[2:]:
        hertz, power = signal.welch(decoy, RATE)
        assert power[hertz > 5000].sum() < 1e-5 * power.sum()
