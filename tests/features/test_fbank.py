"""Filter banks, against Kaldi's and against the cepstra that are made from them."""

import numpy as np
import pytest
from scipy.fft import dct

from helpers import assert_tables_close, read


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--num-mel-bins=80 --window-type=hamming",
        "--use-energy=true --snip-edges=false --high-freq=-400",
        "--use-energy=true --htk-compat=true --use-power=false",
        "--use-log-fbank=false",
    ],
)
def test_fbank_agrees_with_kaldi(spkrec, kaldi, wav_scp, options):
    kaldi(f"compute-fbank-feats --dither=0 {options} {wav_scp} ark:kaldi.ark")
    spkrec("compute-fbank", *options.split(), wav_scp, "ark:own.ark")
    assert_tables_close(read("ark:own.ark"), read("ark:kaldi.ark"), atol=5e-3, rtol=1e-3)


def test_the_cosine_transform_of_fbank_is_mfcc(spkrec, wav_scp):
    spkrec("compute-mfcc", "--use-energy=false", "--cepstral-lifter=0", wav_scp, "ark:mfcc.ark")
    spkrec("compute-fbank", wav_scp, "ark:fbank.ark")
    spkrec(
        *f"compute-features --feature=fbank --cmn=none --vad=false --delta-order=0 {wav_scp} ark:a".split()
    )
    banks = read("ark:fbank.ark")
    assert_tables_close(read("ark:a"), banks)
    np.testing.assert_allclose(
        dct(banks["long"], norm="ortho")[:, :13], read("ark:mfcc.ark")["long"], atol=1e-3
    )
