import shutil

import numpy as np
import pytest
import soundfile

from helpers import run_recipe
from spkrec.corpora.synthetic import RATE, Voice, speak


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
