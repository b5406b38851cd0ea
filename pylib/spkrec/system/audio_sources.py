"""What a program may hold as audio: a path, `-`, bytes, an open file, an array or a tensor."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, Protocol

import numpy as np

from spkrec.errors import SpkrecError, error_context, require
from spkrec.io.decoder import RATES
from spkrec.io.files import open_file
from spkrec.numerics.arrays import Array

STANDARD_INPUT = "-"
_MOST_CHANNELS = 64
_LOUDEST_FLOAT = 16
_BYTES = (bytes, bytearray, memoryview)


class ArrayLike(Protocol):
    def __array__(self) -> Any: ...


Audio = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | ArrayLike
# One of these, a folder of audio files, or a list of either.
Clips = Audio | list[Any] | tuple[Any, ...]


def path_of(audio: object) -> str | None:
    return os.fsdecode(audio) if isinstance(audio, str | os.PathLike) else None


def is_folder(audio: object) -> bool:
    return (path := path_of(audio)) not in (None, STANDARD_INPUT) and os.path.isdir(path or "")


def is_several(audio: object) -> bool:
    return isinstance(audio, list | tuple) or is_folder(audio)


def _files_in(folder: Any) -> list[str]:
    from spkrec.corpora.folders import find_audio

    paths = [os.path.join(folder, path) for path in find_audio(os.fspath(folder))]
    require(paths, "the folder holds no audio")
    return paths


def each_clip(items: Iterable[Any]) -> Iterator[Audio]:
    """With lists and folders opened out. A folder's files come in sorted order."""
    for item in items:
        if isinstance(item, list | tuple):
            yield from each_clip(item)
        elif is_folder(item):
            try:
                yield from _files_in(item)
            except (SpkrecError, OSError):
                yield item  # it fails again when it is opened, as one clip among the others
        else:
            label(item)  # refuses what is not audio
            yield item


def label(audio: object) -> str:
    """How a message names it."""
    if (path := path_of(audio)) is not None:
        return "standard input" if path == STANDARD_INPUT else path
    if isinstance(audio, _BYTES):
        return "the bytes"
    if hasattr(audio, "read"):
        return path_of(getattr(audio, "name", None)) or "the open file"
    if hasattr(audio, "__array__") and not np.isscalar(audio):
        return "the array"
    raise SpkrecError(f"audio is a path, bytes, an open file or an array, and not a {type(audio).__name__}")


def labelled(items: Iterable[Any]) -> list[tuple[str, Audio]]:
    """Each clip with its label. Among several, those without a path are told apart by their index."""
    clips = list(each_clip(items))
    is_numbered = [len(clips) > 1 and path_of(clip) is None for clip in clips]
    return [
        (f"{label(clip)} at index {index}" if is_numbered[index] else label(clip), clip)
        for index, clip in enumerate(clips)
    ]


def naming(audio: Audio) -> error_context:
    return error_context(label(audio))


def _as_array(audio: Any) -> Array:
    """(samples,) or (samples, channels)."""
    if hasattr(audio, "detach"):  # a PyTorch tensor may be on a GPU, or record its gradient
        audio = audio.detach().cpu()
        audio = (audio.float() if audio.is_floating_point() else audio).numpy()
    samples = np.asarray(audio)
    shape = samples.shape
    if samples.ndim == 2 and 0 < shape[0] < shape[1]:
        samples = samples.T
    is_shaped = samples.ndim == 1 or (samples.ndim == 2 and 0 < samples.shape[1] <= _MOST_CHANNELS)
    require(is_shaped, f"its shape is {shape}, not (samples,), (samples, channels) or (channels, samples)")
    return samples


def _as_wav(samples: Array, rate: int | None) -> IO[bytes]:
    """So that arrays go the same way as files."""
    import soundfile

    is_rate = isinstance(rate, int | float | np.number) and RATES.start <= rate < RATES.stop
    require(is_rate, "give its sample rate in Hz, as rate=16000")
    if samples.dtype in (np.int16, np.int32):
        samples = samples / np.float32(np.iinfo(samples.dtype).max + 1)
    is_scaled = samples.dtype.kind == "f" and not (np.abs(samples) > _LOUDEST_FLOAT).any()
    require(is_scaled, "its samples must be int16, int32, or floats from -1 to 1")
    stream = io.BytesIO()
    soundfile.write(stream, np.ascontiguousarray(samples, np.float32), int(rate or 0), "FLOAT", format="WAV")
    return stream


def open_source(audio: Any, rate: int | None) -> AbstractContextManager[IO[bytes]]:
    """As an audio file. A path is never a command, and a file that was open stays open."""
    if is_folder(audio):
        raise SpkrecError(f"it is a folder of {len(_files_in(audio))} files, where one clip is needed")
    if (path := path_of(audio)) is not None:
        return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open_file(path)
    if isinstance(audio, _BYTES):
        return io.BytesIO(audio)
    if not hasattr(audio, "read"):
        return _as_wav(_as_array(audio), rate)
    require(not getattr(audio, "closed", False), "it has been closed")
    require(not isinstance(audio, io.TextIOBase), "it is open as text; open it with the mode 'rb'")
    return nullcontext(audio) if hasattr(audio, "seekable") else io.BytesIO(audio.read())
