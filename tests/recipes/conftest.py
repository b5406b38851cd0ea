import pytest

from helpers import SMALL, run_recipe
from spkrec.corpora.synthetic import DemoSettings, write_demo_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Synthetic voices as folders of speakers' folders. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("corpus")
    write_demo_corpus(str(folder), DemoSettings(train_speakers=12, test_speakers=5))
    return folder


@pytest.fixture(scope="session")
def larger_corpus(tmp_path_factory):
    """Enough speakers to hold some out of every model, and enough tests for chance to stay near 50% EER."""
    folder = tmp_path_factory.mktemp("larger")
    write_demo_corpus(str(folder), DemoSettings(train_speakers=60, test_speakers=14))
    return folder


@pytest.fixture(scope="session")
def finished(corpus, tmp_path_factory):
    """The work folder of an undisturbed run of egs/custom. Do not run in it again."""
    work = tmp_path_factory.mktemp("work")
    run_recipe("custom", "--corpus", corpus, "--work", work, *SMALL)
    return work
