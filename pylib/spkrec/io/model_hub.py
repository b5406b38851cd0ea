"""Where the pretrained networks come from: the folder in SPKREC_NETWORKS, or else the model hub."""

import hashlib
import os
from contextlib import suppress
from logging import CRITICAL
from typing import NamedTuple

from spkrec.errors import SpkrecError
from spkrec.log import say

FOLDER_VARIABLE = "SPKREC_NETWORKS"
DEFAULT_NETWORK, DETECTOR = "campplus", "silero_vad"


class Pin(NamedTuple):
    repository: str
    revision: str
    file: str
    size: int
    sha256: str


PINS = {
    DEFAULT_NETWORK: Pin(
        "csukuangfj/speaker-embedding-models",
        "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        28_281_164,
        "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    ),
    DETECTOR: Pin(
        "onnx-community/silero-vad",
        "e71cae966052b992a7eca6b17738916ce0eca4ec",
        "onnx/model.onnx",
        2_243_022,
        "a4a068cd6cf1ea8355b84327595838ca748ec29a25bc91fc82e6c299ccdc5808",
    ),
}


def _failure(name: str, cause: str) -> SpkrecError:
    pin = PINS[name]
    return SpkrecError(
        f"cannot get the network {name}: {cause}. Try again, or fetch "
        f"https://huggingface.co/{pin.repository}/resolve/{pin.revision}/{pin.file} yourself, "
        f"save it as {name}.onnx in a folder, and set {FOLDER_VARIABLE} to that folder"
    )


def _cause(error: BaseException) -> str:
    """The client wraps a refusal in an error of its own."""
    from huggingface_hub import constants

    for link in (error, error.__cause__):
        if (status := getattr(getattr(link, "response", None), "status_code", 0)) >= 400:
            return f"the model hub refused it, with status {status}"
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE forbids a download"
    if isinstance(error, FileNotFoundError):
        return "the model hub cannot be reached"
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be saved in {constants.HF_HUB_CACHE}: {error.strerror}"
    return "the download broke off"


def _download(name: str) -> str:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import logging

    pin = PINS[name]
    cached = try_to_load_from_cache(pin.repository, pin.file, revision=pin.revision)
    if isinstance(cached, str):
        return cached
    say(f"downloading the network {name}, {pin.size / 1e6:.0f} MB, from {pin.repository} on the model hub")
    constants.HF_HUB_DISABLE_TELEMETRY = True
    verbosity = logging.get_verbosity()
    logging.set_verbosity(CRITICAL)
    try:
        return hf_hub_download(pin.repository, pin.file, revision=pin.revision, token=False)
    except Exception as error:  # which kinds it raises depends on its version's HTTP library
        raise _failure(name, _cause(error)) from None
    finally:
        logging.set_verbosity(verbosity)


def find_network(name: str) -> str:
    """The path of one of `PINS`. A download is checked against its pin, and kept in the hub's cache."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = os.path.join(folder, f"{name}.onnx")
        if os.path.isfile(path):
            return path
        say(f"{FOLDER_VARIABLE} is {folder}, but there is no {path}")
    path = _download(name)
    with open(path, "rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() == PINS[name].sha256:
            return path
    for part in (os.path.realpath(path), path):
        with suppress(OSError):
            os.remove(part)
    raise _failure(name, "the download is corrupt, as its SHA-256 is not the pinned one")
