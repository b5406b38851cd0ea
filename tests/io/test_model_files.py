import base64
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import random_gmm, read
from spkrec.backends.back_end import METHODS, BackEnd, BackEndSettings, Method, train_back_end
from spkrec.backends.cosine import Cosine
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.errors import SpkrecError
from spkrec.gmm.mixture import Gmm
from spkrec.io import models
from spkrec.io.models import load_model, save_model

GMM = random_gmm(3, 2, np.random.default_rng(0))
# A back end as format 1 stored it, compressed. Every later release must open it.
FORMAT_1 = """
eNrVVkFLAkEYncSDP8NfIB67uYiEh7p17LLphEa6MS5Uv6J/06GDh0VkEZGIiEVEPCyLdAjp0MFTM/IGx2HWbEvYBp7O7nzve2++
9VunQe06ZXlSPjrJZw8IIdn7DP8kn2VCchxDjilHyDHm8DjmWGtwEI4KRxFzcT/iGCBO4JljwjHCmsoVOkuNP4amjzyBgSOuX5Xc
vhYj5j347SO2i3xqvKo7RD6p6cf4zWFfIfJPEKfXKonnXfMm9e0jdqzUIsK9Ka5VXlXTCuDtA/zQoPXwx/vtxuj+pg5y/55hzzLG
g06oaCfxf7ilbmLNwrfJk95XT1ifIVavu3hejxpP1n8OzkiroeQPkTtQetjUm56yb5F7kaL6xXlLUsei0gP7rOnE8I4NoBEZ/MXl
XMLn0qAR4T0odUxed+3ZmdJfXkr6MG5//6WvZuAJ/y+I6Sv/n9M91ucn2mnuo55y7njHfLDHun2nl4bfmA41dx+eBsoZSXDfDOcX
4e0UqOKdK+ZnuD7mqK80XGa3OxcOaxWu7DvKOoVioUXtNj9iVuQRc3XCXI1FSc5MNNtlzVsQM5tEYhHzsDo1h1G2RXM9EHrNnEta
c5tO26y1Nrk5FiUkOKfuDaUxcjlLRn8BDSFTbw==
"""


def test_a_nested_model_comes_back_exactly():
    data = LabelledEmbeddings.from_names(np.random.default_rng(0).normal(size=(40, 3)), list("abcd") * 10)
    back_end = train_back_end(data, BackEndSettings(transform="centre,lda,length-norm"))
    save_model("m.mdl", back_end)
    np.testing.assert_allclose(load_model("m.mdl", BackEnd).enroll(data), back_end.enroll(data), rtol=1e-12)


def test_one_line_adds_a_back_end_to_model_files(monkeypatch):
    class Novel(Cosine):
        pass

    monkeypatch.setitem(METHODS, "novel", Method(Novel, lambda data, settings: Novel()))
    save_model("m.mdl", Novel())
    assert type(load_model("m.mdl", Cosine)) is Novel
    del METHODS["novel"]
    with pytest.raises(SpkrecError, match="kind 'novel'; upgrade"):
        load_model("m.mdl", Cosine)


@given(st.data())
def test_damage_never_gives_another_model(data):
    Path("m.mdl").unlink(missing_ok=True)
    save_model("m.mdl", GMM)
    content = bytearray(Path("m.mdl").read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    Path("m.mdl").write_bytes(content[: data.draw(st.sampled_from([place, None]))])
    try:
        assert load_model("m.mdl", Gmm).fingerprint == GMM.fingerprint
    except SpkrecError as error:
        assert "m.mdl" in str(error)


def test_the_wrong_kind_and_a_newer_format(monkeypatch):
    save_model("m.mdl", GMM)
    with pytest.raises(SpkrecError, match="kind 'back_end', but it is 'gmm'"):
        load_model("m.mdl", BackEnd)
    monkeypatch.setattr(models, "FORMAT_VERSION", 0)
    with pytest.raises(SpkrecError, match="upgrade spkrec"):
        load_model("m.mdl", Gmm)


def test_kaldi_opens_a_model(kaldi):
    save_model("m.mdl", GMM)
    kaldi("copy-matrix ark:m.mdl ark,t:m.txt")
    np.testing.assert_allclose(read("ark:m.txt")["means"], GMM.means, rtol=1e-5)


def test_format_1_still_opens():
    Path("m.mdl").write_bytes(zlib.decompress(base64.b64decode(FORMAT_1)))
    assert load_model("m.mdl", BackEnd).embed_tests(np.array([[2.0, 3.0]])).tolist() == [[2, 6, 4, 36, 1]]
