"""Kaldi's own files for a diagonal GMM and a PLDA model, in binary or text."""

import io

import numpy as np

from spkrec.backends.plda import Plda
from spkrec.errors import SpkrecError, error_context, require
from spkrec.gmm.mixture import Gmm
from spkrec.io.codec import MAX_OBJECT_BYTES, check_finite, read_object, write_object
from spkrec.io.files import reading, writing
from spkrec.io.models import require_replaceable
from spkrec.numerics.arrays import LARGEST_VALUE, TOO_LARGE, Array

_BINARY = b"\0B"


class _Reader:
    def __init__(self, content: bytes) -> None:
        self._binary = content.startswith(_BINARY)
        self._stream = io.BytesIO(content.removeprefix(_BINARY))

    def token(self) -> bytes:
        word = b""
        while (byte := self._stream.read(1)) and len(word) < 32 and not (byte.isspace() and word):
            word += byte.strip()
        return word

    def array(self, token: bytes | None = None) -> Array:
        if token:
            require(self.token() == token, f"corrupt: {token.decode()} is missing")
        array = read_object(self._stream, binary=self._binary, text_type=np.float64)
        return check_finite(array).astype(np.float64)


def _read_gmm(reader: _Reader) -> Gmm:
    token = reader.token()
    if token == b"<GCONSTS>":
        reader.array()
        token = reader.token()
    require(token == b"<WEIGHTS>", "corrupt: <WEIGHTS> is missing")
    weights, scaled_means, precisions = (
        reader.array(),
        reader.array(b"<MEANS_INVVARS>"),
        reader.array(b"<INV_VARS>"),
    )
    require(precisions.ndim == 2 and precisions.shape == scaled_means.shape, "corrupt: its sizes disagree")
    require((precisions > 0).all(), "corrupt: a variance is not positive")
    with np.errstate(over="ignore"):
        means, variances = scaled_means / precisions, 1 / precisions
    require(max(np.abs(means).max(initial=0), variances.max(initial=0) ** 0.5) <= LARGEST_VALUE, TOO_LARGE)
    return Gmm(weights, means, variances)


def read_kaldi_model(name: str) -> Gmm | Plda:
    with reading(name) as stream:
        content = stream.read(MAX_OBJECT_BYTES >> 4)
    reader = _Reader(content)
    with error_context(name):
        kind = reader.token()
        if kind == b"<DiagGMM>":
            return _read_gmm(reader)
        if kind == b"<Plda>":
            mean, transform, between = reader.array(), reader.array(), reader.array()
            return Plda(mean, transform.T, between)
        raise SpkrecError("not a Kaldi diagonal GMM (<DiagGMM>) or PLDA model (<Plda>)")


def write_kaldi_model(name: str, model: Gmm | Plda, *, binary: bool = True) -> None:
    parts: list[bytes | Array]
    if isinstance(model, Gmm):
        arrays = {
            b"<GCONSTS> ": model.log_constants(),
            b"<WEIGHTS> ": model.weights,
            b"<MEANS_INVVARS> ": model.means / model.variances,
            b"<INV_VARS> ": 1 / model.variances,
        }
        parts = [b"<DiagGMM> "]
        for token, array in arrays.items():
            parts += [token, array.astype(np.float32)]
        parts.append(b"</DiagGMM> ")
    else:
        parts = [b"<Plda> ", model.mean, model.projection.T, model.between, b"</Plda> "]
    require_replaceable(name)
    with writing(name) as stream:
        stream.write(_BINARY if binary else b"")
        for part in parts:
            if isinstance(part, bytes):
                stream.write(part)
            else:
                encoded = io.BytesIO()
                write_object(encoded, part, text=not binary)
                stream.write(encoded.getvalue().removeprefix(_BINARY))
