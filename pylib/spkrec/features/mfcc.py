"""Mel-frequency cepstral coefficients."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from spkrec.errors import require
from spkrec.features.spectrum import (
    EPSILON,
    Frames,
    SpectrumSettings,
    from_spectra,
    mel_filters,
    tiled_product,
)
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.settings import setting


@dataclass(frozen=True)
class CepstrumSettings(SpectrumSettings):
    num_ceps: int = setting(13, "columns to output, c0 or the energy included", low=1, high=1024)
    cepstral_lifter: float = setting(22.0, "0 for no liftering", low=0)
    use_energy: bool = setting(True, "put the log energy in c0's place")
    keep_c0: bool = setting(True, "false leaves out c0 and the energy, and starts at c1")
    htk_compat: bool = setting(
        False, "with the kaldi style, put c0 or the energy last, as the htk style does"
    )

    @property
    def c0_is_last(self) -> bool:
        return self.is_htk or self.htk_compat

    @cached_property
    def orders(self) -> Array:
        """Which cepstral coefficient each column holds."""
        orders = np.arange(self.num_ceps)
        return np.roll(orders, -self.c0_is_last) if self.keep_c0 else orders + 1

    @cached_property
    def lifter(self) -> Array:
        width = self.cepstral_lifter
        return 1 + width / 2 * np.sin(np.pi * self.orders / width) if width else np.ones(self.num_ceps)

    def with_energy(self, cepstra: Array, log_energy: Array) -> Array:
        if self.use_energy and self.keep_c0:
            cepstra[:, -1 if self.c0_is_last else 0] = log_energy
        return cepstra


@cache
def liftered_dct(settings: CepstrumSettings) -> Array:
    bins, orders = settings.num_mel_bins, settings.orders
    require(
        orders.max() < bins,
        f"{named('num_ceps', settings.num_ceps)} needs more than {named('num_mel_bins', bins)}",
    )
    dct: Array = np.sqrt(2 / bins) * np.cos(np.pi / bins * np.outer(np.arange(bins) + 0.5, orders))
    if not settings.c0_is_last:
        dct[:, orders == 0] /= np.sqrt(2)
    liftered: Array = dct * settings.lifter
    return liftered.astype(np.float32)


def mfcc(samples: Array, settings: CepstrumSettings) -> Frames:
    filters, dct = mel_filters(settings), liftered_dct(settings)
    use_power = not settings.is_htk if settings.use_power is None else settings.use_power
    floor = 1.0 if settings.is_htk else EPSILON

    def cepstra(block: Frames) -> Array:
        spectra = block.values if use_power else np.sqrt(block.values)
        log_bands = np.log(np.maximum(tiled_product(spectra, filters), floor))
        return settings.with_energy(tiled_product(log_bands, dct), block.log_energy)

    return from_spectra(samples, settings, cepstra)
