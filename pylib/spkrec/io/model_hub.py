"""Where the pretrained networks come from: the folder in SPKREC_NETWORKS, or else the model hub."""

import os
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


def find_network(name: str) -> str:
    """The path of one of `PINS`."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = os.path.join(folder, f"{name}.onnx")
        if os.path.isfile(path):
            return path
        say(f"{FOLDER_VARIABLE} is {folder}, but there is no {path}")
    from spkrec.io.hub_download import download

    pin = PINS[name]
    try:
        return download(name, *pin)
    except SpkrecError as error:
        raise SpkrecError(
            f"cannot get the network {name}: {error}. Try again, or fetch "
            f"https://huggingface.co/{pin.repository}/resolve/{pin.revision}/{pin.file} yourself, "
            f"save it as {name}.onnx in a folder, and set {FOLDER_VARIABLE} to that folder"
        ) from None
