"""utils/setup_venv.sh, with stand-ins for Python and pip, on a file system without locks."""

import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT

# Its pip has wheels of the pinned versions only up to Python 3.14.
PYTHON = """#!/bin/bash
case $* in
*flock*) exit 1 ;;
*version_info*) most=${2##*, } && [ MINOR -le ${most:0:2} ] ;;
-V) echo Python 3.MINOR ;;
"-m venv"*) mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
"-m pip"*) echo "3.MINOR $*" >>installs && { ((MINOR < 15)) || [[ $* != *constraint* ]]; } ;;
esac
"""


@pytest.mark.parametrize(
    ("pythons", "used", "is_pinned"),
    [({"python3": 16, "python3.12": 12}, "3.12", True), ({"python3": 16}, "3.16", False)],
)
def test_a_python_that_is_newer_than_the_pins(pythons, used, is_pinned):
    for name in ("utils/setup_venv.sh", "pylib/spkrec/cli.py", "pyproject.toml", "constraints.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, name)
    (folder := Path("bin").absolute()).mkdir()
    for name in ("bash", "cat", "cksum", "cp", "dirname", "mkdir", "tail"):
        (folder / name).symlink_to(shutil.which(name))
    for name, minor in pythons.items():
        (folder / name).write_text(PYTHON.replace("MINOR", str(minor)))
        (folder / name).chmod(0o755)
    subprocess.run(["utils/setup_venv.sh"], env={"PATH": str(folder)}, check=True)
    last = Path("installs").read_text().splitlines()[-1]
    assert last.startswith(used) and ("--constraint" in last) == is_pinned and Path(".venv/ready").exists()
