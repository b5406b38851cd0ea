from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import random_gmm, read
from spkrec.errors import SpkrecError
from spkrec.io import models
from spkrec.io.models import load_model, save_model
from spkrec.models.backends import BackEnd, BackEndSettings, train_back_end
from spkrec.models.gmm import Gmm
from spkrec.models.labelled import Labelled

GMM = random_gmm(3, 2, np.random.default_rng(0))


def test_a_nested_model_comes_back_exactly():
    data = Labelled.from_names(np.random.default_rng(0).normal(size=(40, 3)), list("abcd") * 10)
    back_end = train_back_end(data, BackEndSettings(transform="centre,lda,length-norm"))
    save_model("m.mdl", back_end)
    np.testing.assert_allclose(load_model("m.mdl", BackEnd).enrol(data), back_end.enrol(data), rtol=1e-12)


@given(st.data())
def test_damage_never_gives_another_model(data):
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
