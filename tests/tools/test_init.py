"""`spkrec init` from the checkout. .ci/check_installs.sh runs it from a wheel and from a git URL."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT
from spkrec import __version__
from spkrec.pipeline.layout import recipe_files

COPY = Path("it's a copy")


def version_in(folder):
    """What a script of the copy gets from `spkrec --version`, with no venv on PATH."""
    line = '. "$0/path.sh" && spkrec --version'
    environment = os.environ | {"PATH": "/usr/bin:/bin"}
    return subprocess.run(["bash", "-c", line, folder], env=environment, capture_output=True, text=True)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_every_committed_file_of_the_recipes_is_laid_out_with_its_mode(spkrec):
    spkrec("init", COPY)
    command = ["git", "ls-files", "egs", "steps", "utils", "local", "docs", "path.sh", "cmd.sh"]
    for name in subprocess.check_output(command, cwd=ROOT, text=True).splitlines():
        assert (COPY / name).read_bytes() == (ROOT / name).read_bytes(), name
        assert os.access(COPY / name, os.X_OK) == os.access(ROOT / name, os.X_OK), name
    for page in COPY.glob("egs/*/README.md"):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), page


def test_what_a_run_leaves_is_not_a_recipe():
    left = [
        "exp/log/a.sh",
        "data/train/wav.scp",
        "path.sh",
        ".spkrec-work",
        "my/README.md",
        "conf/.a.swp",
    ]
    for name in [*left, "run.sh", "conf/a.conf"]:
        Path("egs/x", name).parent.mkdir(parents=True, exist_ok=True)
        Path("egs/x", name).touch()
    assert recipe_files(Path()) == ["egs/x/conf/a.conf", "egs/x/run.sh"]


def test_a_second_run_keeps_the_users_files_and_restores_the_missing(spkrec):
    spkrec("init", COPY)
    (COPY / "cmd.sh").write_text("mine")
    (COPY / "path.sh").unlink()
    (COPY / "utils/run_sge").unlink()
    (COPY / "utils/run_sge").symlink_to("nowhere")
    spkrec("init", COPY)
    assert "cmd.sh, utils/run_sge" in spkrec.log and "wrote 1 of" in spkrec.log
    assert (COPY / "cmd.sh").read_text() == "mine"
    assert not (COPY / "utils/nowhere").exists()
    assert version_in(COPY).stdout == f"spkrec {__version__}\n"
    assert not (COPY / ".venv").exists()


def test_a_copy_whose_installation_is_gone_says_so_and_follows_the_next(spkrec, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", os.path.abspath("old/python"))
        spkrec("init", COPY)
    assert "old/python is gone" in version_in(COPY).stderr
    spkrec("init", COPY)
    assert version_in(COPY).returncode == 0


@pytest.mark.parametrize(
    ("folder", "message"), [("file", "not a folder"), ("a:b", "colon"), ("", "empty"), ("file/x", "file")]
)
def test_a_folder_that_cannot_work_is_refused(spkrec, folder, message):
    Path("file").touch()
    assert message in spkrec.fails("init", folder)
    assert os.listdir() == ["file"]
