"""Fetching a corpus's archive, checking it, and unpacking only plain files."""

import hashlib
import os
import tarfile
from functools import partial
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from spkrec.errors import SpkrecError, require
from spkrec.log import progress

MAX_BYTES = 200 << 30
_MEGABYTE = 1 << 20
_PARTIAL_CONTENT, _NOTHING_LEFT = 206, 416


def _continue_download(url: str, path: str) -> None:
    held = os.path.getsize(path) if os.path.exists(path) else 0
    request = Request(url, headers={"Range": f"bytes={held}-"} if held else {})
    with (
        urlopen(request, timeout=60) as reply,
        open(path, "ab" if reply.status == _PARTIAL_CONTENT else "wb") as file,
    ):
        size = reply.length
        pieces = iter(partial(reply.read, _MEGABYTE), b"")
        for piece in progress(pieces, size and -(-size // _MEGABYTE), "MB"):
            require(file.tell() < MAX_BYTES, f"{url} is over the limit of 200 GiB")
            file.write(piece)
        require(not reply.length, f"{url}: the connection broke; run again to continue the download")


def fetch(url: str, md5: str, path: str) -> None:
    """Continues an interrupted download. One with the wrong checksum is deleted."""
    require(url.startswith(("https://", "http://")), f"{url} is not an http or https address")
    try:
        _continue_download(url, path)
    except (OSError, HTTPException) as error:
        if not (isinstance(error, HTTPError) and error.code == _NOTHING_LEFT):
            raise SpkrecError(f"cannot fetch {url}: {getattr(error, 'reason', error)}") from None
    with open(path, "rb") as file:
        found = hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest()
    if found != md5.lower():
        os.remove(path)
        raise SpkrecError(f"{url}: its MD5 checksum is {found}, not {md5}; the download was deleted")


def unpack(archive: str, folder: str) -> None:
    """Refuses links, devices and paths that leave `folder`."""
    total = 0
    try:
        with tarfile.open(archive, "r|gz") as members:
            # Debian 12's Python, 3.11.2, has no filter, so the check below must be enough by itself.
            members.extraction_filter = getattr(tarfile, "data_filter", None)
            for member in members:
                total += member.size
                require(total <= MAX_BYTES, f"{archive}: it unpacks to more than the limit of 200 GiB")
                is_inside = not member.name.startswith("/") and ".." not in member.name.split("/")
                is_safe = is_inside and (member.isfile() or member.isdir())
                require(
                    is_safe, f"{archive}: refused, since {member.name} is a link or lies outside the corpus"
                )
                members.extract(member, folder, set_attrs=False)
    except (tarfile.TarError, EOFError) as error:
        raise SpkrecError(f"{archive}: not a whole .tar.gz archive ({error})") from None
