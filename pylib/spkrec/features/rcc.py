"""Root cepstral coefficients: MFCCs with a small power in place of the logarithm.

The logarithm magnifies the quiet bands, which noise and reverberation fill. A power does not, but it turns a
microphone's response into a factor that no later mean removes, so the bands are levelled first.
"""

from dataclasses import dataclass

import numpy as np

from spkrec.features.mfcc import CepstrumSettings, liftered_dct
from spkrec.features.pieces import Samples, in_pieces
from spkrec.features.spectrum import EPSILON, Frames, from_spectra, mel_filters
from spkrec.features.vad import VadSettings, voiced_frames
from spkrec.numerics.arrays import Array
from spkrec.settings import setting


@dataclass(frozen=True)
class RootSettings(VadSettings, CepstrumSettings):
    root_power: float = setting(0.1, "for rcc, the power of the bands' energies", low=0.01, high=1)
    root_levelling: float = setting(
        0.5, "for rcc, divide each band by this power of its mean over the speech", low=0, high=1
    )


@in_pieces
def _band_energies(samples: Array, settings: RootSettings) -> Frames:
    filters = mel_filters(settings)
    return from_spectra(samples, settings, lambda block: block.values @ filters)


def rcc(samples: Samples, settings: RootSettings) -> Frames:
    """DCT of (E_b / (g·mean(E_b)^levelling))^p / p, where g brings the speech's mean over bands to 1."""
    bands, log_energy = _band_energies(samples, settings)
    np.maximum(bands, EPSILON, out=bands)
    voiced = voiced_frames(log_energy, settings)
    shares = (voiced / voiced.sum() if voiced.any() else np.full(len(voiced), 1 / len(voiced))).astype("f4")
    means = shares @ bands
    gains = means**-settings.root_levelling
    bands *= gains / np.mean(means * gains)
    logs = np.log(bands, out=bands)
    logs *= np.float32(settings.root_power)
    cepstra = np.exp(logs, out=logs) @ liftered_dct(settings)
    cepstra /= np.float32(settings.root_power)
    return Frames(settings.with_energy(cepstra, log_energy - shares @ log_energy), log_energy)
