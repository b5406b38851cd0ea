"""Log mel filter banks, which pretrained networks take."""

from dataclasses import dataclass

import numpy as np

from spkrec.features.spectrum import (
    EPSILON,
    Frames,
    SpectrumSettings,
    from_spectra,
    mel_filters,
    tiled_product,
)
from spkrec.numerics.arrays import Array
from spkrec.settings import setting


@dataclass(frozen=True)
class FbankSettings(SpectrumSettings):
    use_energy: bool = setting(False, "add the log energy as a first column")
    use_log_fbank: bool = setting(True, "false leaves the filters' outputs linear")
    htk_compat: bool = setting(False, "with the kaldi style, put the energy last, as the htk style does")


def filter_outputs(power: Array, settings: SpectrumSettings) -> Array:
    """(frames, num_mel_bins), from a block of power spectra."""
    use_power = not settings.is_htk if settings.use_power is None else settings.use_power
    return tiled_product(power if use_power else np.sqrt(power), mel_filters(settings))


def log_filter_outputs(power: Array, settings: SpectrumSettings) -> Array:
    logs: Array = np.log(np.maximum(filter_outputs(power, settings), 1.0 if settings.is_htk else EPSILON))
    return logs


def log_fbank(samples: Array, settings: SpectrumSettings) -> Frames:
    """The filters alone."""
    return from_spectra(samples, settings, lambda block: log_filter_outputs(block.values, settings))


def fbank(samples: Array, settings: FbankSettings) -> Frames:
    """With all the options of Kaldi's compute-fbank-feats."""

    def convert(block: Frames) -> Array:
        outputs = (log_filter_outputs if settings.use_log_fbank else filter_outputs)(block.values, settings)
        if not settings.use_energy:
            return outputs
        is_energy_last = settings.is_htk or settings.htk_compat
        return np.column_stack([outputs, block.log_energy] if is_energy_last else [block.log_energy, outputs])

    return from_spectra(samples, settings, convert)
