"""A program that follows release 0.1.0's manual keeps working."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soundfile

from helpers import run_recipe
from spkrec import cli
from spkrec.corpora.synthetic import RATE, Voice, speak

HERE = Path(__file__).parent
PYTHON_EXAMPLES = """
import soundfile
import spkrec

system = spkrec.System("my_work/exp/system")
system.enroll("Ann Lee", "monday.wav", "tuesday.wav")
print(system.identify("clip.wav").name)  # None for a stranger

samples, rate = soundfile.read("clip.wav")
decision = system.identify(samples, rate=rate)
print(decision.name, decision.llr, decision.ranking)

if system.verify("Ann Lee", "clip.wav"):
    print("it is her")
for start, end, decision in system.windows("clip.wav", seconds=5):
    print(start, end, decision.name if decision else None)

print(system.speakers())
system.remove("Ann Lee")

enrolment = system.enrolment()
enrolment.add("Ann Lee", "monday.wav")
enrolment.commit()
"""


def write_clips():
    random = np.random.default_rng(7)
    voice = Voice.draw(random)
    for name in ("monday.wav", "tuesday.wav", "tuesday.mp3", "clip.wav", "other.flac"):
        soundfile.write(name, speak(voice, 3, random), RATE)
    soundfile.write("call.wav", np.column_stack([speak(voice, 8, random)] * 2), RATE)


def words_of(line):
    printed = subprocess.run(
        ["bash", "-c", f"printf '%s\\0' {line}"], capture_output=True, text=True, check=True
    )
    return printed.stdout.split("\0")[:-1]


def test_every_command_still_runs(capfdbinary):
    write_clips()
    manual = (HERE / "manual_0.1.0.txt").read_text()
    if not find_spec("torch"):
        manual = manual.partition("# The rest need PyTorch.")[0]
    for line in manual.splitlines():
        command = line.lstrip("+? ")
        if line.startswith("egs/"):
            script, *options = words_of(line.replace("/corpora", "corpora"))
            assert "steps/make_report.sh" in run_recipe(script.split("/")[1], *options, "--dry-run"), line
        elif line.startswith("?"):
            _, tool, *options = words_of(command)
            cli.load_tool(tool)[1].parse(options)
        elif command.startswith("spkrec "):
            status = cli.run(words_of(command)[1:])
            said = capfdbinary.readouterr().err
            assert status == 0, f"{line}: {said}"
        elif line.startswith("+"):
            subprocess.run(["bash", "-ec", command], check=True)


def test_the_python_examples_still_run(capsys):
    shutil.unpack_archive(HERE / "format_1.zip", "my_work/exp")
    first, second, *_ = sorted(Path("my_work/exp/audio").iterdir())
    for name, clip in (("monday.wav", first), ("tuesday.wav", second), ("clip.wav", second)):
        soundfile.write(name, *soundfile.read(clip))
    assert cli.run(["remove-speaker", "my_work/exp/system", "Ann Lee", "Zoë", "bob"]) == 0
    exec(PYTHON_EXAMPLES)
    assert "Match(name='Ann Lee'" in capsys.readouterr().out
