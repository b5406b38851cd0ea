import numpy as np
import pytest
from scipy.fft import dct
from scipy.signal import freqz, gammatone
from scipy.stats import norm, rankdata

from spkrec.corpora.synthetic import Voice, speak
from spkrec.features.cmvn import CmvnSettings, normalise
from spkrec.features.mfcc import CepstrumSettings, mfcc
from spkrec.features.pncc import gammatone_filters, pncc
from spkrec.features.spectrum import power_spectra

SETTINGS = CepstrumSettings(num_mel_bins=40, low_freq=200, cepstral_lifter=0, use_energy=False)


@pytest.fixture(scope="module")
def speech():
    random = np.random.default_rng(0)
    samples = 32768 * speak(Voice.draw(random), 12, random)  # more frames than one block
    return (samples + random.normal(0, 3, len(samples))).astype("f4")


def asymmetric_filter(values):
    outputs, last = [], 0.9 * values[0]
    for row in values:
        memory = np.where(row >= last, 0.999, 0.5)
        last = memory * last + (1 - memory) * row
        outputs.append(last)
    return np.array(outputs)


def pncc_by_the_equations(power):
    count, bands = power.shape
    medium = np.array([power[max(0, time - 2) : time + 3].mean(0) for time in range(count)])
    noise = asymmetric_filter(medium)
    excess = np.maximum(medium - noise, 0)
    floor = asymmetric_filter(excess)
    peak, masked = np.zeros(bands), []
    for row in excess:
        masked.append(np.where(row >= 0.85 * peak, row, 0.2 * peak))
        peak = np.maximum(0.85 * peak, row)
    gains = np.where(medium >= 2 * noise, np.maximum(masked, floor), floor) / medium
    weighted = power * np.array([gains[:, max(0, band - 4) : band + 5].mean(1) for band in range(bands)]).T
    mean, normalised = weighted.mean(), []
    for row in weighted:
        mean = 0.999 * mean + 0.001 * row.mean()
        normalised.append(row / mean)
    return dct(np.array(normalised) ** (1 / 15), norm="ortho")[:, :13]


def test_pncc_follows_the_papers_equations(speech):
    spectra = np.vstack([block.values for block in power_spectra(speech, SETTINGS)]).astype(float)
    expected = pncc_by_the_equations(spectra @ gammatone_filters(SETTINGS))
    np.testing.assert_allclose(pncc(speech, SETTINGS).values, expected, atol=1e-4)


def test_the_filters_are_scipys_gammatones():
    filters, hertz = gammatone_filters(SETTINGS), np.fft.rfftfreq(512, 1 / 16000)
    erb_numbers = np.linspace(*np.log1p(np.array([200, 8000]) / 228.83), 41)
    for band in (0, 15, 30):
        taps, _ = gammatone(228.83 * np.expm1(erb_numbers[band]), "fir", numtaps=2000, fs=16000)
        response = np.abs(freqz(taps, worN=hertz, fs=16000)[1]) ** 2
        np.testing.assert_allclose(filters[:, band], response / response.sum(), atol=2e-3)


def test_pncc_ignores_the_level_and_minds_noise_less_than_mfccs_do(speech):
    np.testing.assert_allclose(pncc(speech / 8, SETTINGS).values, pncc(speech, SETTINGS).values, atol=1e-4)
    noisy = speech + np.random.default_rng(1).normal(0, speech.std() / 10, len(speech)).astype("f4")

    def likeness(feature):
        clean, spoilt = (feature(samples, SETTINGS).values for samples in (speech, noisy))
        return np.diag(np.corrcoef(clean.T, spoilt.T), 13).mean()

    assert likeness(pncc) > likeness(mfcc)


@pytest.mark.parametrize("count", [1, 2, 20, 21, 22, 70])
@pytest.mark.parametrize("center", [True, False])
def test_warping_gives_the_normal_quantile_of_each_rank_in_its_window(count, center):
    frames = np.random.default_rng(count).exponential(size=(count, 4)).astype("f4")
    frames[:, 2], frames[:, 3] = frames[:, 2].round(), 7  # ties, and a constant
    warped = normalise(frames, CmvnSettings(cmn="warp", center=center, cmn_window=21, min_cmn_window=5))
    for time in range(count):
        start = max(0, min(time - 10, count - 21) if center else time - 21)
        window = frames[start : start + 21 if center else max(5, time + 1)]
        ranks = rankdata(window, axis=0)[time - start]
        np.testing.assert_allclose(warped[time], norm.ppf((ranks - 0.5) / len(window)), atol=1e-5)
