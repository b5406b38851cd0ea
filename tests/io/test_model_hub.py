"""Downloading networks, from a stand-in for the model hub on loopback."""

import hashlib
import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from spkrec.io.model_hub import PINS, find_network

CONTENT = bytes(range(256)) * 400
PIN = PINS["silero_vad"]
# The hub's client reads its address once, when it is imported, so each download is a process of its own.
DOWNLOAD = f"""
import sys, time
from huggingface_hub import constants
constants.DOWNLOAD_CHUNK_SIZE, time.sleep = 1000, lambda seconds: None
from spkrec import SpkrecError
from spkrec.io.model_hub import PINS, find_network
PINS["silero_vad"] = PINS["silero_vad"]._replace(sha256="{hashlib.sha256(CONTENT).hexdigest()}")
try:
    print(find_network("silero_vad"))
except SpkrecError as error:
    sys.exit(str(error))
"""


class Hub(BaseHTTPRequestHandler):
    def _headers(self, size):
        self.server.requests.append((self.path, self.headers))
        is_pinned = self.path == f"/{PIN.repository}/resolve/{PIN.revision}/{PIN.file}"
        self.send_response(self.server.status if is_pinned else 404)
        for name, value in {"X-Repo-Commit": PIN.revision, "ETag": '"tag"', "Content-Length": size}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_HEAD(self):
        self._headers(len(CONTENT))

    def do_GET(self):
        self._headers(len(self.server.body) + self.server.missing)
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.body, server.missing, server.requests = 200, CONTENT, 0, []
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def download(hub, **variables):
    own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": "home", "HF_TOKEN": "hf_mine"}
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "PYTHONPATH")}
    command = [sys.executable, "-c", DOWNLOAD]
    return subprocess.run(command, env=kept | own | variables, capture_output=True, text=True)


def assert_one_message(done, cause):
    *notes, message = done.stderr.splitlines()
    assert done.returncode == 1 and all(note.startswith("downloading") for note in notes), done.stderr
    assert all(part in message for part in (cause, PIN.revision, "silero_vad.onnx", "SPKREC_NETWORKS"))


def test_a_corrupt_download_is_not_kept_and_a_good_one_is_fetched_once(hub):
    hub.body = CONTENT[::-1]
    assert_one_message(download(hub), "corrupt")
    hub.body = CONTENT
    assert Path(download(hub).stdout.strip()).read_bytes() == CONTENT
    for _, headers in hub.requests:
        assert "Authorization" not in headers and "torch" not in headers["User-Agent"]
    hub.requests.clear()
    again = download(hub)
    assert again.returncode == 0 and not again.stderr and not hub.requests


def test_a_partial_download(hub):
    hub.body = CONTENT[:1000]
    assert_one_message(download(hub), "broke off")


def test_a_download_that_is_always_cut_and_cannot_be_resumed_ends(hub):
    hub.body, hub.missing = CONTENT[:5000], len(CONTENT) - 5000
    assert_one_message(download(hub), "broke off")


def test_a_refusal(hub):
    hub.status = 403
    assert_one_message(download(hub), "status 403")


def test_offline(hub):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert_one_message(download(hub, HF_ENDPOINT=address), "cannot be reached")
    assert_one_message(download(hub, HF_HUB_OFFLINE="1"), "HF_HUB_OFFLINE")
    assert not hub.requests


def test_the_users_folder_comes_before_the_hub(tiny):
    assert find_network("campplus") == str(tiny / "campplus.onnx")
