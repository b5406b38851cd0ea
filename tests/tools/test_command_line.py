import re
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import read
from spkrec import cli
from spkrec.tools import TOOLS


@pytest.mark.parametrize("tool", TOOLS)
def test_every_tool_is_listed_and_explains_itself(spkrec, capfd, tool):
    assert re.search(rf"^  {tool} +\w", spkrec("--help-all"), re.MULTILINE)
    with pytest.raises(SystemExit, match="0"):
        cli.run([tool, "--help"])
    assert f"usage: spkrec {tool}" in capfd.readouterr().out


def test_a_config_as_windows_saves_it_and_the_command_line_wins(spkrec, wav_scp):
    Path("mfcc.conf").write_bytes("--num_ceps='5' # five\r\n\r\n--use-energy=False\r\n".encode("utf-8-sig"))
    spkrec("compute-mfcc", "--config=mfcc.conf", wav_scp, "ark:a.ark")
    spkrec("compute-mfcc", "--num-ceps=7", "--config", "mfcc.conf", wav_scp, "ark:b.ark")
    assert [read(f"ark:{name}.ark")["short"].shape[1] for name in "ab"] == [5, 7]


@pytest.mark.parametrize(
    "line",
    ["--colour=red", "--num-ceps=many", "--use-energy=yes", "--low-freq=nan", "--style=htk.", "--num-ceps=0"],
)
def test_a_bad_config_line_is_named(spkrec, line):
    Path("mfcc.conf").write_text(f"# comment\n{line}\n")
    assert "mfcc.conf:2: " in spkrec.fails("compute-mfcc", "--config=mfcc.conf", "scp:x", "ark:y")


def test_an_option_is_held_to_its_limits_before_any_file_is_read(spkrec):
    assert "--top=0: the least allowed is 1" in spkrec.fails("evaluate", "--top=0", "absent", "absent")
    assert "--to=htk: choose from spkrec, kaldi" in spkrec.fails("convert-model", "--to=HTK", "absent", "x")


def test_help_and_launchers_do_not_import_numpy():
    code = "import sys, spkrec.cli as c; c.run(['--help']); c.run('run-jobs local -- log true'.split())"
    code += "; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
