"""egs/librispeech and egs/voxceleb, on synthetic voices in their layouts."""

import hashlib
import io
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import combinations
from pathlib import Path

import pytest
import soundfile

from helpers import SMALL, read_results, run_recipe
from spkrec.io.datadir import read_data


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path)
        if content is None:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(content) - start)
        self.end_headers()
        return self.wfile.write(content[start : self.server.breaks_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), Mirror)
    server.files, server.starts, server.breaks_at = {}, [], None
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def publish(mirror, subset, members):
    """`members` maps a name to its bytes, or to a string for a link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    mirror.files[f"/{subset}.tar.gz"] = packed.getvalue()
    with open("md5sum.txt", "a") as checksums:
        print(hashlib.md5(packed.getvalue()).hexdigest(), f" {subset}.tar.gz", file=checksums)


def chapters(corpus, subset, sets):
    members = {}
    for chapter, name in enumerate(sets):
        for path in (corpus / name).glob("*/*.wav"):
            reader, flac = path.parent.name[5:], io.BytesIO()
            soundfile.write(flac, *soundfile.read(path), format="FLAC")
            members[f"LibriSpeech/{subset}/{reader}/{chapter}/{reader}-{chapter}-{path.stem[-1]}.flac"] = (
                flac.getvalue()
            )
    return members


def test_librispeech_from_download_to_results(corpus, mirror):
    publish(mirror, "train-clean-100", chapters(corpus, "train-clean-100", ["train"]))
    publish(mirror, "dev-clean", chapters(corpus, "dev-clean", ["enroll", "test"]))
    options = [
        "--work=w",
        "--test-subsets=dev-clean",
        "--download=true",
        "--mirror",
        mirror.url,
        "--checksums=md5sum.txt",
    ]
    run_recipe("librispeech", *options, *SMALL)
    enroll, test = (
        set(read_data(f"w/data/{name}").files["utt2session"].values()) for name in ("enroll", "test")
    )
    assert len(enroll) == len(test) == 5 and not enroll & test
    assert read_results("w")["all", "mfcc", "ivector_plda", "id_error"][0] < 60
    assert run_recipe("librispeech", *options, *SMALL).count(": up to date") == 9
    assert len(mirror.starts) == 2


def download(mirror):
    return "download-librispeech", f"--url={mirror.url}", "--checksums=md5sum.txt", "dev-clean", "in/here"


def test_a_broken_download_continues(spkrec, mirror):
    publish(mirror, "dev-clean", {"LibriSpeech/dev-clean/a": b"text"})
    mirror.breaks_at = 40
    assert "connection broke" in spkrec.fails(*download(mirror))
    mirror.breaks_at = None
    spkrec(*download(mirror))
    assert mirror.starts == [0, 40] and Path("in/here/LibriSpeech/dev-clean/a").read_text() == "text"


@pytest.mark.parametrize(
    "member", [{"../../outside": b"x"}, {"LibriSpeech/link": "../../.."}, "checksum", "absent"]
)
def test_a_bad_archive_leaves_no_corpus(spkrec, mirror, member):
    publish(
        mirror,
        "dev-clean",
        {"LibriSpeech/dev-clean/a": b"text"} | (member if isinstance(member, dict) else {}),
    )
    if member == "checksum":
        mirror.files["/dev-clean.tar.gz"] += b"\0"
    elif member == "absent":
        mirror.files.clear()
    assert {"checksum": "MD5", "absent": "Not Found"}.get(str(member), "refused") in spkrec.fails(
        *download(mirror)
    )
    assert not list(Path("in/here/LibriSpeech").iterdir()) and not list(Path().rglob("outside"))


def lay_out_voxceleb(corpus, folders):
    keys = {}
    for name, folder in folders.items():
        for path in sorted((corpus / name).glob("*/*.wav")):
            key = f"id10{path.parent.name[5:]}/video{int(path.stem[-1]) % 2}/0000{path.stem[-1]}.wav"
            Path("vox", folder, key).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, Path("vox", folder, key))
            keys.setdefault(name, []).append(key)
    return keys


def test_voxceleb_verification_trains_on_other_speakers(larger_corpus):
    keys = lay_out_voxceleb(larger_corpus, {"train": "dev/wav", "test": "test/wav"})
    lines = [f"{int(one[:7] == other[:7])} {one} {other}\n" for one, other in combinations(keys["test"], 2)]
    Path("vox/veri_test2.txt").write_text("".join(lines))
    run_recipe("voxceleb", "--corpus=vox", "--work=w", *SMALL, "--rank=30")
    assert sorted(read_data("w/data/train").speaker_of) == sorted(keys["train"])
    assert len(Path("w/exp/scores.txt").read_text().splitlines()) == len(lines)
    results = read_results("w")
    assert {key[0] for key in results} == {"trials"}
    assert results["trials", "mfcc", "ivector_plda", "eer"][0] < 25


def test_voxceleb_identification_follows_the_split(corpus):
    keys = lay_out_voxceleb(corpus, {"train": "wav"})["train"]
    Path("split.txt").write_text("".join(f"{'11111233'[int(key[-5])]} {key}\n" for key in keys))
    output = run_recipe(
        "voxceleb", "--corpus=vox", "--work=w", "--task=identification", "--list=split.txt", *SMALL
    )
    assert "train: 60 utterances" in output and "test: 24 utterances" in output
    assert read_results("w")["all", "mfcc", "ivector_plda", "id_error"][0] < 70
