import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from helpers import run_recipe
from spkrec.corpora.synthetic import RATE, Voice, speak
from tiny_networks import write_tiny_system


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """egs/custom's defaults on one folder of ten synthetic voices, with four minutes of audio in all."""
    root = tmp_path_factory.mktemp("trained")
    for number in range(10):
        random = np.random.default_rng(number)
        voice, folder = Voice.draw(random), root / "voices" / f"voice {number}"
        folder.mkdir(parents=True)
        for index in range(9):
            soundfile.write(folder / f"{index}.wav", speak(voice, 2.7, random), RATE)
    (root / "output").write_text(run_recipe("custom", "--corpus", root / "voices", "--work", root, "--nj=2"))
    return root


@pytest.fixture
def system(trained):
    """A copy of the trained system, in which nobody is enrolled."""
    return shutil.copytree(trained / "exp/system", "my system |")


@pytest.fixture
def clips(trained):
    """A voice's files. The first six trained the system."""
    return lambda number: sorted(map(str, (trained / "voices" / f"voice {number}").iterdir()))


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """Three files of each of three synthetic voices. They overlap, so the tiny networks find them alike."""
    root, paths = tmp_path_factory.mktemp("voices"), []
    for number in range(3):
        random = np.random.default_rng(number)
        voice = replace(Voice.draw(random), pitch=(100, 190, 330)[number])
        (root / str(number)).mkdir()
        paths.append([f"{root}/{number}/{index}.wav" for index in range(3)])
        samples = speak(voice, 4, random)
        for index, path in enumerate(paths[-1]):
            soundfile.write(path, samples[3000 * index :][: 3 * RATE], RATE)
    return paths


@pytest.fixture
def team(tiny):
    """A system of the tiny networks, in which nobody is enrolled."""
    return write_tiny_system("team")
