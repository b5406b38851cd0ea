"""One pinned file from the model hub, through its own client and into its cache."""

import hashlib
import logging
import os
from contextlib import suppress
from typing import Any

from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from tqdm import tqdm

from spkrec.errors import SpkrecError, require
from spkrec.log import say

_MOST_RESTARTS = 3


class _Progress(tqdm):  # type: ignore[misc]
    """A bar on a terminal. It also ends a download that keeps starting again, as the client would not."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"desc": None, "disable": None, "leave": False})
        self._restarts = 0

    def update(self, n: float = 1) -> None:
        self._restarts += n < 0
        require(self._restarts <= _MOST_RESTARTS, "it keeps starting again")
        super().update(n)


def _fetch(repository: str, revision: str, file: str) -> str:
    require(not constants.HF_HUB_OFFLINE, "HF_HUB_OFFLINE forbids a download")
    cause = "the model hub cannot be reached"
    try:
        # The download itself would try a hub that is out of reach for half a minute.
        get_hf_file_metadata(hf_hub_url(repository, file, revision=revision), token=False)
        cause = "the download broke off"
        return hf_hub_download(repository, file, revision=revision, token=False, tqdm_class=_Progress)
    except Exception as error:  # which kinds it raises depends on its release's HTTP library
        if (status := getattr(getattr(error, "response", None), "status_code", 0)) >= 400:
            cause = f"the model hub refused it, with status {status}"
        elif isinstance(error, OSError) and error.strerror:
            cause = f"it cannot be saved in {constants.HF_HUB_CACHE}: {error.strerror}"
        raise SpkrecError(cause) from None


def download(name: str, repository: str, revision: str, file: str, size: int, sha256: str) -> str:
    """Its path. A file in the cache is checked too, and is removed if it is corrupt."""
    path = try_to_load_from_cache(repository, file, revision=revision)
    if not isinstance(path, str):
        say(f"downloading the network {name}, {size / 1e6:.0f} MB, from {repository} on the model hub")
        constants.HF_HUB_DISABLE_TELEMETRY = True
        messages = logging.getLogger("huggingface_hub")
        level = messages.level
        messages.setLevel(logging.CRITICAL)
        try:
            path = _fetch(repository, revision, file)
        finally:
            messages.setLevel(level)
    with open(path, "rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() == sha256:
            return path
    for part in (os.path.realpath(path), path):
        with suppress(OSError):
            os.remove(part)
    raise SpkrecError("the download is corrupt, as its SHA-256 is not the pinned one")
